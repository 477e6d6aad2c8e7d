import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { buildServer, buildWeb } from "./build.js";
import { install } from "./install.js";
import { ROOT, run } from "./run.js";

/** @typedef {{ passed: number, failed: number, skipped: number }} Tally */

const REPORT = join(ROOT, ".cache", "test-report.json");

install();
buildServer();
buildWeb();

const tallies = [runVitest(), await runPlaywright()];
/** @type {(key: keyof Tally) => number} */
const total = (key) => tallies.reduce((sum, tally) => sum + tally[key], 0);
if (total("skipped") > 0) console.log(`\nSkipped, because this machine cannot run them: ${total("skipped")}`);
console.log(`\n${total("passed")} passed, ${total("failed")} failed`);
process.exitCode = total("failed") > 0 ? 1 : 0;

/** @returns {Tally} */
function runVitest() {
  console.log("Running the unit and integration tests…");
  rmSync(REPORT, { force: true });
  const succeeded = run("vitest", ["run", "--reporter=default", "--reporter=json", `--outputFile.json=${REPORT}`]);
  const report = existsSync(REPORT) ? JSON.parse(readFileSync(REPORT, "utf8")) : {};
  return tally(succeeded, report.numPassedTests, report.numFailedTests, report.numPendingTests);
}

/** @returns {Promise<Tally>} */
async function runPlaywright() {
  // It imports a package, so it can load only after the install.
  const { ensureChromium } = await import("./chromium.js");
  if (!ensureChromium()) {
    console.error("The browser tests need Chromium, which could not be installed. Install it, or set CHROMIUM_PATH.");
    return tally(false);
  }
  console.log("Running the browser tests…");
  rmSync(REPORT, { force: true });
  const args = ["test", "--reporter=list,json"];
  const succeeded = run("playwright", args, { PLAYWRIGHT_JSON_OUTPUT_FILE: REPORT });
  const { stats = {} } = existsSync(REPORT) ? JSON.parse(readFileSync(REPORT, "utf8")) : {};
  return tally(succeeded, stats.expected, stats.unexpected, stats.skipped);
}

/**
 * A runner that fails outside any test, as on a file that does not load, counts as one failure.
 * @param {boolean} succeeded
 * @returns {Tally}
 */
function tally(succeeded, passed = 0, failed = 0, skipped = 0) {
  return { passed, failed: succeeded ? failed : Math.max(failed, 1), skipped };
}
