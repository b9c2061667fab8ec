// Uses pages that the real binary wrote, as a person would.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const { after, before, test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { Folder, launchBrowser } = require("./support");
const { syntheticResults } = require("./synthetic");

/** @typedef {import("playwright-core").Page} Page */

const MARKUP = "</script><img src=missing.png><!--{{data}}";
const RIGHT = "read a b; echo total $((a + b))\n";
const WRONG = "read a b; echo total $((a * b)); echo multiplying >&2\n";

const folder = new Folder();
/** @type {import("playwright-core").Browser} */
let browser;
let classPage = "";

before(async () => {
  folder.write({
    "cases/sum/1.in": "2 2\n", "cases/sum/1.out": "total 4\n",
    "cases/sum/2.in": "2 3\n", "cases/sum/2.out": "total 5\n",
    "class/<b>/sum.sh": `echo '${MARKUP}'\n`,
    "class/broken/sum.c": "int main(void) { return undeclared; }\n",
    "class/right/sum.sh": RIGHT,
    "class/spacey/sum.sh": 'read a b; echo "total $((a + b)) "\n',
    "class/times-1/sum.sh": WRONG,
    "class/times-2/sum.sh": WRONG,
  });
  classPage = folder.draw("class.html", "grade", "class", "--json", "class.json");
  browser = await launchBrowser();
});

after(async () => {
  await browser.close();
  folder.remove();
});

/**
 * Every test also shows that the page asks for nothing and logs no error.
 * @param {string} name
 * @param {() => string} draw
 * @param {(page: Page) => Promise<void>} use
 */
function pageTest(name, draw, use) {
  test(name, async (context) => {
    const [address, page] = [pathToFileURL(draw()).href, await browser.newPage()];
    context.after(() => page.close());
    /** @type {string[]} */
    const seen = [];
    page.on("request", (request) => seen.push(request.url()));
    page.on("console", (message) => seen.push(message.text()));
    page.on("pageerror", (error) => seen.push(error.message));
    await page.goto(address);
    await use(page);
    assert.deepEqual(seen, [address]);
  });
}

const theClass = () => classPage;
const savedResults = () => JSON.parse(fs.readFileSync(folder.path("class.json"), "utf8"));
/** @param {Page} page */
const listed = (page) => page.locator("#heatmap tbody .who .clipped").allTextContents();
/** @param {Page} page */
const dialogText = (page) => page.getByRole("dialog").innerText();
/** @type {(page: Page, name: string) => Promise<string>} */
const sectionText = (page, name) => page.getByRole("region", { name }).innerText();
/** @type {(page: Page, id: string) => import("playwright-core").Locator} */
const cellsOf = (page, id) => page.locator("#heatmap tbody tr", { hasText: id }).locator("[data-verdict]");
/** @type {(page: Page, ...keys: string[]) => Promise<void>} */
const press = async (page, ...keys) => {
  for (const key of keys) await page.keyboard.press(key);
};

pageTest("shows pass rates, scores and insights", theClass, async (page) => {
  assert.match(await sectionText(page, "Pass rates"), /16\.7%\s+1 \/ 6/);
  assert.equal(await page.getByLabel("50% to under 60%: 2 students").count(), 1);
  assert.equal(await page.getByLabel("100%: 1 student").count(), 1);
  const insights = await sectionText(page, "Insights");
  assert.match(insights, /white space alone: 1 student\s+spacey/);
  assert.match(insights, /the expected output may be wrong\.\s+times-1, times-2/);
  assert.equal(await page.isVisible("#partial"), false);
});

pageTest("tells verdicts apart without colour", theClass, async (page) => {
  assert.deepEqual(await cellsOf(page, "times-1").allTextContents(), ["✓", "W"]);
  assert.deepEqual(await page.locator("#legend li").allTextContents(),
    ["✓accepted (AC)", "Wwrong answer (WA)", "Ccompile error (CE)"]);
});

pageTest("a click explains a failure", theClass, async (page) => {
  await cellsOf(page, "times-2").nth(1).click();
  const text = await dialogText(page);
  assert.match(text, /line 1, column 7[^]*Input\s+2 3[^]*Standard error\s+multiplying/);
  assert.ok(text.endsWith(savedResults().submissions[5].problems[0].cases[1].failure.rerun), text);
  assert.deepEqual(await page.locator("dialog mark").allTextContents(), ["5", "6"]);
  await page.getByRole("button", { name: "Close" }).click();
  await cellsOf(page, "broken").first().click();
  assert.match(await dialogText(page), /Compiler messages[^]*undeclared/);
});

pageTest("searches and sorts", theClass, async (page) => {
  await press(page, "/");
  await page.keyboard.type("TIMES");
  assert.deepEqual(await listed(page), ["times-1", "times-2"]);
  await page.keyboard.type("x");
  assert.equal(await page.innerText("#shown"), "No student matches.");
  await page.fill("#search", "");
  await page.click("#heatmap th.total");
  assert.equal((await listed(page)).at(-1), "right");
  await page.click("#heatmap th.total");
  assert.deepEqual((await listed(page)).slice(0, 3), ["right", "times-1", "times-2"]);
  assert.equal(await page.innerText("[aria-sort=descending]"), "Score");
});

pageTest("works by keyboard alone", theClass, async (page) => {
  await press(page, "Tab", "Enter", "ArrowDown", "End", "ArrowLeft", "Enter");
  assert.equal(await page.innerText("#dialog-title"), "broken · sum · 1");
  await press(page, "Escape");
  assert.equal(await page.isVisible("dialog"), false);
  assert.equal(await page.getAttribute(":focus", "aria-label"), "1: compile error");
  await press(page, "Control+Home", "ArrowRight", "Enter", "Space", "ArrowDown", "Home");
  assert.equal(await page.innerText(":focus"), "right");
  await press(page, "Tab");
  assert.equal(await page.locator("#heatmap :focus").count(), 0);
});

pageTest("keeps users' text as text", () => {
  const results = savedResults();
  Object.assign(results, { notes: [MARKUP] }).problems[0].title = MARKUP;
  Object.assign(results.submissions[0], { name: `${MARKUP}\u202e`, notes: [MARKUP] });
  return folder.drawResults("markup", results);
}, async (page) => {
  await cellsOf(page, "<b>").first().click();
  assert.equal(await page.innerText("#dialog-title"), `<b> ${MARKUP}<U+202E> · ${MARKUP} · 1`);
  assert.ok((await page.innerText("dialog .actual")).includes("</script><img"));
  assert.equal(await page.locator("b, img").count(), 0);
});

pageTest("marks open scores, late work, notes and partial results", () => {
  const results = Object.assign(savedResults(), { partial: true, notes: ["stray.txt is nobody's"] });
  const [, unclear, late] = results.submissions;
  Object.assign(late, { late: true, name: "Zoë Sample" });
  unclear.score = null;
  Object.assign(unclear.problems[0], { verdict: "UNCLEAR", score: null, failure: { cause: "Two programs fit" } });
  return folder.drawResults("open", results);
}, async (page) => {
  assert.match(await page.innerText("#partial"), /not final/);
  assert.match(await sectionText(page, "Needs a person"), /UNCLEAR\s*sum: Two programs fit\s+broken/);
  assert.match(await sectionText(page, "Notes"), /stray\.txt/);
  await page.click("#heatmap th.total");
  assert.equal((await listed(page)).at(-1), "broken");
  assert.match(await page.innerText(".figures"), /Late\s*1, and \d+ unknown/);
  await page.selectOption("#filter", "Late");
  assert.deepEqual(await listed(page), ["right"]);
  await page.fill("#search", "sample zoe");
  assert.match(await page.innerText("#heatmap tbody .who"), /right\s*late/);
});

pageTest("draws verdicts and fields that it has never heard of", () => {
  const page = fs.readFileSync(classPage, "utf8");
  folder.write({ "future.html": page.replaceAll('"WA"', '"ZANY"').replaceAll('"stderr":', '"judge_says":') });
  return folder.path("future.html");
}, async (page) => {
  await cellsOf(page, "times-1").getByText("Z").click();
  assert.match(await dialogText(page), /ZANY[^]*judge says\s+multiplying/);
});

pageTest("shows one program", () => folder.draw("one.html", "run", "class/times-1/sum.sh"), async (page) => {
  assert.match(await sectionText(page, "Pass rates"), /50\.0%\s+1 \/ 2/);
  assert.equal(await page.locator(".histogram").count(), 0);
  await page.click("summary");
  assert.match(await sectionText(page, "Details"), /expected\s+1\s+total 5/);
});

pageTest("pages a large class", () => folder.drawResults("large", syntheticResults(3000, 3)), async (page) => {
  assert.equal((await listed(page)).length, 50);
  await page.click("#next");
  assert.equal(await page.innerText("#shown"), "51–100 of 3000 students");
  await press(page, "Shift+Tab", "Shift+Tab", "ArrowUp");
  assert.equal(await page.innerText(":focus"), "s50");
  await press(page, "Control+End", "Enter");
  assert.match(await dialogText(page), /^s3000 .* secret\/case-2/);
  await press(page, "Escape", "/");
  await page.keyboard.type("student 2999");
  assert.deepEqual(await listed(page), ["s2999"]);
});

pageTest("narrows the heat map to a group", () => {
  const results = savedResults();
  results.problems[0].insights.white_space_only = ["broken", "right", "spacey", "times-1", "times-2"];
  return folder.drawResults("group", results);
}, async (page) => {
  await page.getByRole("button", { name: "all 5 in the heat map" }).click();
  assert.deepEqual(await listed(page), ["broken", "right", "spacey", "times-1", "times-2"]);
});

pageTest("follows the dark theme, and fits a narrow window", theClass, async (page) => {
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  assert.notEqual(await background(), light);
  await page.setViewportSize({ width: 360, height: 700 });
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
});

const twoProblems = () => {
  const results = savedResults();
  results.problems.push({ ...results.problems[0], id: "again", insights: undefined });
  const passed = results.submissions[2].problems[0];
  for (const student of results.submissions) {
    student.problems.push({ ...(student.id === "broken" ? student.problems[0] : passed), id: "again" });
  }
  Object.assign(results.submissions[3], { name: "Łucja O’Søren-Đinh" });
  results.problems[0].insights.white_space_only = ["<b>", "broken", "spacey", "times-1", "times-2"];
  return folder.drawResults("two", results);
};

pageTest("the filter and the links heed the problem", twoProblems, async (page) => {
  await page.selectOption("#filter", "With a failure");
  assert.equal((await listed(page)).length, 5);
  await page.selectOption("#problem", "again");
  assert.deepEqual(await listed(page), ["broken"]);
  await page.getByRole("button", { name: "all 5 in the heat map" }).click();
  assert.deepEqual(await page.locator("#heatmap th.problem").allTextContents(), ["sum"]);
});

pageTest("finds a name as people type it", twoProblems, async (page) => {
  await page.fill("#search", "o'soren-dinh, lucja");
  assert.deepEqual(await listed(page), ["spacey"]);
});

pageTest("starts with the cases that may be wrong", theClass, async (page) => {
  assert.match(await page.innerText("#overview > :first-child"), /the expected output may be wrong/);
});

pageTest("says why a passed case has no points", () => {
  const results = savedResults();
  results.submissions[5].problems[0].cases[0].score = 0;
  return folder.drawResults("group", results);
}, async (page) => {
  await cellsOf(page, "times-1").first().click();
  assert.doesNotMatch(await dialogText(page), /whole group/);
  await press(page, "Escape");
  await cellsOf(page, "times-2").first().click();
  assert.match(await dialogText(page), /only if its whole group passes/);
});

test("Back closes the dialog, and a reload keeps the controls", async (context) => {
  const page = await browser.newPage();
  context.after(() => page.close());
  await page.goto(pathToFileURL(twoProblems()).href);
  await page.selectOption("#filter", "With a failure");
  await page.selectOption("#problem", "sum");
  await cellsOf(page, "times-1").first().click();
  await page.goBack();
  await page.waitForSelector("dialog", { state: "hidden" });
  await page.fill("#search", "t");
  await page.reload();
  assert.deepEqual(await listed(page), ["times-1", "times-2"]);
  assert.equal(await page.inputValue("#problem"), "sum");
});

pageTest("prints every cell of the heat map", () => folder.drawResults("wide", syntheticResults(50, 90)), async (page) => {
  await page.setViewportSize({ width: 700, height: 900 });
  await page.emulateMedia({ media: "print" });
  const [cell, frame] = await Promise.all(["#heatmap tbody tr:last-child > :last-child", "#scroller"]
    .map((selector) => page.locator(selector).boundingBox()));
  assert.ok(cell && frame && cell.x + cell.width <= 700 && cell.y + cell.height <= frame.y + frame.height + 1);
});

pageTest("keeps the names in sight on a phone", () => {
  const results = syntheticResults(5, 90);
  Object.assign(results.submissions[0], { name: "Ada Example" });
  return folder.drawResults("phone", results);
}, async (page) => {
  await page.setViewportSize({ width: 375, height: 700 });
  await page.locator("#scroller").evaluate((scroller) => scroller.scrollTo(900, 0));
  const box = await page.locator("#heatmap td.name", { hasText: "Ada" }).boundingBox();
  assert.ok(box && box.x >= 0 && box.x < 100, JSON.stringify(box));
});
