// Takes the manual's pictures: .ci/web --pictures

const fs = require("node:fs");
const { pathToFileURL } = require("node:url");
const { Folder, launchBrowser } = require("./support");

async function takePictures() {
  const [demo, week, browser] = [new Folder(), new Folder(), await launchBrowser()];
  try {
    const page = await browser.newPage({ viewport: { width: 1200, height: 640 } });

    demo.run("init", "quiz");
    const roster = ["--gradebook", fs.realpathSync("examples/roster.csv"), "--column", "Quiz"];
    const report = demo.draw("report.html", "grade", fs.realpathSync("examples/class"), "--config", "quiz", "--out", "out", ...roster);
    await page.goto(pathToFileURL(report).href);
    const heatMap = await page.locator("#heatmap").boundingBox();
    if (!heatMap) throw new Error("the report has no heat map");
    const clip = { x: 0, y: 0, width: 1200, height: heatMap.y + heatMap.height + 8 };
    await page.screenshot({ path: "docs/report.png", fullPage: true, clip });

    fs.cpSync("examples/week", week.root, { recursive: true });
    week.run("grade", "submissions", "--out", "out");
    const { address, stop } = await week.review();
    try {
      await page.goto(address);
      await page.getByLabel("style").fill("9");
      await page.getByRole("textbox", { name: "Comment" }).fill("Clear and tidy.");
      await page.getByText("Total score 99").waitFor();
      await page.getByText("All saved").waitFor();
      await page.screenshot({ path: "docs/review.png", clip: { x: 0, y: 0, width: 1200, height: 560 } });
    } finally {
      await stop();
    }
  } finally {
    await browser.close();
    demo.remove();
    week.remove();
  }
}

takePictures();
