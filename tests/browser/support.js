// The real binary in a folder of its own, and a browser to read what it writes.

const { execFileSync, spawnSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { chromium } = require("playwright-core");

const GRADER = path.resolve(process.env.GRADER ?? "target/debug/grader");

class Folder {
  root = fs.mkdtempSync(path.join(os.tmpdir(), "grader-page-"));

  /** @param {string} name */
  path(name) {
    return path.join(this.root, name);
  }

  /** @param {Record<string, string>} files */
  write(files) {
    for (const [name, content] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(this.path(name)), { recursive: true });
      fs.writeFileSync(this.path(name), content);
    }
  }

  /**
   * Runs the grader with `--html`, and returns the page's path.
   * @param {string} page
   * @param {string[]} words
   */
  draw(page, ...words) {
    const env = { ...process.env, XDG_CACHE_HOME: this.path(".cache") };
    const ran = spawnSync(GRADER, [...words, "--quiet", "--html", page], { cwd: this.root, env });
    if (!fs.existsSync(this.path(page))) throw new Error(`no page was written: ${ran.error ?? ran.stderr}`);
    return this.path(page);
  }

  /**
   * @param {string} name
   * @param {object} results
   */
  drawResults(name, results) {
    this.write({ [`${name}.json`]: JSON.stringify(results) });
    return this.draw(`${name}.html`, "report", `${name}.json`);
  }

  remove() {
    fs.rmSync(this.root, { recursive: true });
  }
}

function launchBrowser() {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

module.exports = { Folder, launchBrowser };
