import { fail, run } from "./run.js";

const TOOLS = ["ruff==0.17.8", "mypy==2.5.0"];
const VENV = ".cache/python";
const SOURCES = "server/platform/sandbox/runners";
/** Its packages are installed only where a model is converted. */
const CONVERTER = "scripts/small-model";

const installed =
  run("python3", ["-m", "venv", VENV]) &&
  run(`${VENV}/bin/pip`, ["install", "--quiet", "--disable-pip-version-check", ...TOOLS]);
if (!installed) fail("ruff and mypy could not be installed. They need python3 with its venv module.");

const results = [
  run(`${VENV}/bin/ruff`, ["check", SOURCES, CONVERTER]),
  run(`${VENV}/bin/ruff`, ["format", "--check", SOURCES, CONVERTER]),
  run(`${VENV}/bin/mypy`, ["--strict", "--cache-dir=.cache/mypy", SOURCES]),
  run(`${VENV}/bin/mypy`, ["--strict", "--cache-dir=.cache/mypy", "--ignore-missing-imports", CONVERTER]),
];
process.exitCode = results.every(Boolean) ? 0 : 1;
