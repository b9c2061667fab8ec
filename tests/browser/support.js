// The real binary in a folder of its own, and a browser to read what it writes.

const { execFileSync, spawn, spawnSync } = require("node:child_process");
const { once } = require("node:events");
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

  /** @param {string} name */
  read(name) {
    return fs.readFileSync(this.path(name), "utf8");
  }

  /** @param {string[]} words */
  run(...words) {
    return spawnSync(GRADER, words, { cwd: this.root, env: { ...process.env, XDG_CACHE_HOME: this.path(".cache") } });
  }

  /** Starts `grader review out`, and returns its address and a way to end it. */
  async review() {
    const child = spawn(GRADER, ["review", "out"], { cwd: this.root, stdio: ["ignore", "pipe", "inherit"] });
    const exited = once(child, "exit");
    const [printed] = await Promise.race([once(child.stdout, "data"), exited]);
    const address = `${printed}`.match(/http\S+/)?.[0];
    if (!address) throw new Error(`no address was printed: ${printed}`);
    /** @param {NodeJS.Signals} signal */
    const stop = async (signal = "SIGINT") => child.kill(signal) && exited;
    return { address, stop };
  }

  /**
   * Runs the grader with `--html`, and returns the page's path.
   * @param {string} page
   * @param {string[]} words
   */
  draw(page, ...words) {
    const ran = this.run(...words, "--quiet", "--html", page);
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
