// Marks a class on the page of the real `grader review`, as a person would.

const assert = require("node:assert/strict");
const { after, before, test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { Folder, launchBrowser } = require("./support");

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {{folder: Folder, address: string, stop: (signal?: NodeJS.Signals) => Promise<unknown>, open: () => Promise<Page>}} Setting */

const MARKUP = "</script><img src=x onerror=alert(1)>{{data}}";
const RIGHT = "# adds\nread a b\nif true; then echo $((a + b)); fi\n";
const STYLE = "style (out of 10)";

/** @type {import("playwright-core").Browser} */
let browser;
before(async () => (browser = await launchBrowser()));
after(() => browser.close());

/**
 * Every test also shows that the page asks only its own server, and throws no error.
 * @param {string} name
 * @param {(setting: Setting) => Promise<void>} use
 */
function reviewTest(name, use) {
  test(name, async (context) => {
    const folder = new Folder();
    folder.write({
      "grader.toml": 'title = "Lab <1>"\n[manual.style]\npoints = 10\n',
      "cases/sum/1.in": `2 3\n${"more\n".repeat(8)}last\n`, "cases/sum/1.out": "5\n",
      "class/ann/sum.sh": RIGHT,
      "class/bob/sum.sh": "echo 6\n",
      "class/cy<b>/sum.sh": `echo '${MARKUP}' # ${"long".repeat(80)}\n`,
      "class/cy<b>/<i>notes.txt": MARKUP,
      "roster.csv": "id,Name,Lab\nann,Ann Example,\nbob,Bob Example,\ncy<b>,<u>Cy,\ndee,Dee Example,\n",
    });
    folder.run("grade", "class", "--sandbox", "off", "--gradebook", "roster.csv", "--out", "out");
    const [{ address, stop }, tabs] = [await folder.review(), await browser.newContext()];
    context.after(async () => {
      await tabs.close();
      await stop();
      folder.remove();
    });
    /** @type {string[]} */
    const faults = [];
    tabs.on("request", (request) => [new URL(address).origin, "null"].includes(new URL(request.url()).origin) || faults.push(request.url()));
    tabs.on("weberror", (error) => faults.push(error.error().message));
    const open = async () => {
      const page = await tabs.newPage();
      await page.goto(address);
      return page;
    };
    await use({ folder, address, stop, open });
    assert.deepEqual(faults, []);
  });
}

/**
 * @param {Page} page
 * @param {string} selector
 * @param {string} text
 */
function shows(page, selector, text) {
  return page.locator(selector, { hasText: text }).first().waitFor();
}

reviewTest("a class is marked by keyboard, and the marks reach the gradebook", async ({ folder, stop, open }) => {
  const page = await open();
  await shows(page, "#who", "ann Ann Example");
  await shows(page, "#progress", "3 of 3 to mark");
  assert.deepEqual(await page.locator("#code .comment, #code .keyword").allTextContents(), ["# adds", "if", "true", "then", "fi"]);
  await page.getByLabel(STYLE).pressSequentially("7.");
  await shows(page, "#standing", "107 / 110");
  for (const key of ["5", "Tab", "Tab"]) await page.keyboard.press(key);
  await page.keyboard.type("Good names.");
  await page.keyboard.press("Control+Enter");

  await shows(page, "#who", "bob");
  await shows(page, "#failures", 'Line 1 has "6"');
  await page.keyboard.type("3");
  await page.getByRole("button", { name: "Good names." }).click();
  await page.keyboard.press("Escape");
  await page.keyboard.press("k");
  assert.equal(await page.getByLabel(STYLE).inputValue(), "7.5");
  await page.keyboard.press("n");
  await shows(page, "#who", "cy");
  await shows(page, "#saved", "All saved");
  await stop();
  assert.match(folder.read("out/gradebook.csv"), /ann,Ann Example,107.5\nbob,Bob Example,3\ncy<b>,<u>Cy,\n/);
  assert.match(folder.read("out/feedback/bob.txt"), /Good names\./);
});

reviewTest("a digit that was saved on the way to a refused mark is taken back", async ({ folder, open }) => {
  const page = await open();
  await page.getByLabel(STYLE).pressSequentially("1");
  await shows(page, "#standing", "101 / 110");
  await page.getByLabel(STYLE).pressSequentially("2");
  await shows(page, "#alerts", "Not saved for ann");
  assert.doesNotMatch(folder.read("out/adjustments.csv"), /^ann,+1$/m);
});

reviewTest("a bad value is shown as not saved until it is mended", async ({ folder, open }) => {
  const page = await open();
  await page.getByLabel(STYLE).fill("11");
  await page.getByRole("button", { name: "Next", exact: true }).click();
  await shows(page, "#alerts", "Not saved for ann");
  await page.getByRole("button", { name: "Show" }).click();
  assert.equal(await page.getByLabel(STYLE).inputValue(), "11");
  await page.getByLabel(STYLE).fill("1");
  await shows(page, "#saved", "All saved");
  assert.equal(await page.locator("#alerts").textContent(), "");
  assert.match(folder.read("out/adjustments.csv"), /^ann,+1$/m);
});

reviewTest("two tabs see each other's marks, and neither overwrites the other unasked", async ({ folder, open }) => {
  const [one, other] = [await open(), await open()];
  await one.getByLabel("Comment", { exact: true }).fill("From the first tab");
  await other.getByLabel("Add or take points").fill("-2");
  await shows(one, "#standing", "Adjusted by staff");
  assert.equal(await one.getByLabel("Add or take points").inputValue(), "-2");

  // The second tab has not heard of the first one's mark when it sends its own.
  await other.route(/since=/, (route) => route.fulfill({ status: 204 }));
  await one.getByLabel(STYLE).fill("4");
  await shows(one, "#standing", "102 / 110");
  await other.getByLabel(STYLE).fill("9");
  await shows(other, "#alerts", "somebody else has saved “4”");
  assert.match(folder.read("out/adjustments.csv"), /-2,+From the first tab,4$/m);
  await other.getByRole("button", { name: "Save mine" }).click();
  await shows(one, "#standing", "107 / 110");
  assert.equal(await one.getByLabel(STYLE).inputValue(), "9");
});

reviewTest("without the token, nothing is shown or saved", async ({ address, open }) => {
  const page = await open();
  const status = await page.evaluate(async () => (await fetch("marks", { method: "POST", body: "{}" })).status);
  assert.equal(status, 403);
  assert.equal((await page.goto(address.split("?")[0]))?.status(), 403);
  assert.doesNotMatch(await page.content(), /Ann/);
});

reviewTest("students' text stays text, on this page and in the report", async ({ folder, stop, open }) => {
  const page = await open();
  await page.getByLabel("Comment", { exact: true }).fill(MARKUP);
  await page.getByLabel("Find a student").fill("cy");
  await shows(page, "#who", "cy<b> <u>Cy");
  await page.getByText("<i>notes.txt", { exact: true }).click();
  for (const part of ["#code .string", "#failures", "#earlier"]) await shows(page, part, MARKUP);
  assert.equal(await page.locator("img, b, i, u").count(), 0);
  await stop();

  await page.goto(pathToFileURL(folder.path("out/report.html")).href);
  await shows(page, "h1", "Lab <1> graded on 20");
  await shows(page, "[aria-label='Handed nothing in']", "dee Dee Example");
  await page.locator("#heatmap td.name", { hasText: "<u>Cy" }).click();
  await shows(page, "dialog .listing", MARKUP);
  assert.match(await page.locator("dialog").textContent() ?? "", /more\nlast/);
  assert.equal(await page.locator("img, b, i, u").count(), 0);
});

reviewTest("it fits a phone", async ({ open }) => {
  const page = await open();
  await page.setViewportSize({ width: 360, height: 640 });
  await page.getByLabel("Student", { exact: true }).selectOption({ index: 2 });
  await page.getByText("Score, deadline and group").click();
  await page.getByLabel(STYLE).fill("2");
  await shows(page, "#standing", "2 / 110");
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
});

reviewTest("a regrade and a grader that has stopped are both told", async ({ folder, stop, open }) => {
  const page = await open();
  await page.getByLabel(STYLE).fill("5");
  await shows(page, "#standing", "105 / 110");
  folder.write({ "class/ann/sum.sh": "echo 5 # new\n" });
  folder.run("grade", "--out", "out");
  await page.getByRole("button", { name: "Reload" }).click();
  await shows(page, "#code", "# new");
  await page.getByRole("button", { name: "The marks still hold" }).click();
  await shows(page, "#progress", "2 of 3 to mark");

  await stop("SIGKILL");
  await page.getByLabel(STYLE).fill("6");
  await shows(page, "#saved", "Not saved");
  await shows(page, "#alerts", "Start `grader review` again");
});
