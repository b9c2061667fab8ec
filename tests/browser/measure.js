// Prints the page's size and speed for a large class: node tests/browser/measure.js STUDENTS CASES

const fs = require("node:fs");
const { pathToFileURL } = require("node:url");
const { Folder, launchBrowser } = require("./support");
const { syntheticResults } = require("./synthetic");

/**
 * @param {number} studentCount
 * @param {number} caseCount
 */
async function measure(studentCount, caseCount) {
  const [folder, browser] = [new Folder(), await launchBrowser()];
  try {
    const file = folder.drawResults("large", syntheticResults(studentCount, caseCount));
    for (const name of ["large.json", "large.html"]) {
      console.log(`${name}: ${(fs.statSync(folder.path(name)).size / 1e6).toFixed(1)} MB`);
    }
    const page = await browser.newPage();
    const steps = {
      load: () => page.goto(pathToFileURL(file).href),
      search: () => page.fill("#search", "student 2"),
      sort: () => page.dispatchEvent("#heatmap th.total", "click"),
    };
    for (const [name, step] of Object.entries(steps)) {
      const start = performance.now();
      await step();
      await page.evaluate(() => new Promise((painted) => requestAnimationFrame(() => setTimeout(painted))));
      console.log(`${name}: ${Math.round(performance.now() - start)} ms`);
    }
  } finally {
    await browser.close();
    folder.remove();
  }
}

measure(Number(process.argv[2] ?? 3000), Number(process.argv[3] ?? 30));
