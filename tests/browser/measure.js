// Prints the size and speed of both pages for a large class: node tests/browser/measure.js STUDENTS CASES

const fs = require("node:fs");
const { pathToFileURL } = require("node:url");
const { Folder, launchBrowser } = require("./support");
const { syntheticResults } = require("./synthetic");

/** @typedef {import("playwright-core").Page} Page */

/**
 * Prints the median and the slowest time until the step's result is painted.
 * @param {Page} page
 * @param {string} name
 * @param {number} repeats
 * @param {() => Promise<unknown>} step
 * @param {() => Promise<unknown>} [before] What is done first, and not timed.
 */
async function time(page, name, repeats, step, before) {
  const times = [];
  while (times.length < repeats) {
    await before?.();
    const start = performance.now();
    await step();
    await page.evaluate(() => new Promise((painted) => requestAnimationFrame(() => setTimeout(painted))));
    times.push(Math.round(performance.now() - start));
  }
  times.sort((a, b) => a - b);
  console.log(`${name}: ${times[repeats >> 1]} ms, at most ${times[repeats - 1]} ms in ${repeats}`);
}

/**
 * @param {number} studentCount
 * @param {number} caseCount
 */
async function measure(studentCount, caseCount) {
  const [folder, browser] = [new Folder(), await launchBrowser()];
  const policy = { manual: [{ name: "style", points: 10 }] };
  folder.write({ "large.json": JSON.stringify({ ...syntheticResults(studentCount, caseCount), policy }) });
  folder.run("report", "large.json", "--out", "out", "--quiet");
  const { address, stop } = await folder.review();
  try {
    console.log(`report.html: ${(fs.statSync(folder.path("out/report.html")).size / 1e6).toFixed(1)} MB`);
    const page = await browser.newPage();
    await time(page, "open the report", 5, () => page.goto(pathToFileURL(folder.path("out/report.html")).href));
    await time(page, "search", 1, () => page.fill("#search", "student 2"));
    await time(page, "sort", 1, () => page.dispatchEvent("#heatmap th.total", "click"));

    await time(page, "open the marking page", 1, () => page.goto(address));
    await page.keyboard.press("n");
    await time(page, "show the next student", 41, () => page.keyboard.press("Control+Enter"), () => page.keyboard.press("7"));
    await page.getByText("All saved").waitFor();
    await time(page, "mark, and see it saved", 5, async () => {
      await page.keyboard.press("7");
      await Promise.all([page.waitForResponse((answer) => answer.request().method() === "POST"), page.keyboard.press("Control+Enter")]);
    });
  } finally {
    await browser.close();
    await stop();
    folder.remove();
  }
}

measure(Number(process.argv[2] ?? 300), Number(process.argv[3] ?? 90));
