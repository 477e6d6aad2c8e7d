// Enforces the rules for modules in docs/architecture.md.
import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { fileURLToPath } from "node:url";
import { fail, ROOT } from "./run.js";

/** From the top. A module imports from its own layer and from those below. */
const LAYERS = [["entry"], ["features"], ["kinds"], ["agent", "tools", "integrations"], ["kernel"], ["platform"]];
/** Each folder in one of these is a module. Any other layer is one module as a whole. */
const GROUPS = ["entry", "features", "kinds", "integrations", "platform"];
const TEST_CODE = /\.test\.tsx?$|\/(testing|access-table)\//;
const IMPORT = /(?:from |import\(?\s*)"(\.[^"]+)"/g;
const BUILT_QUERY = /\b(?:view|selectFrom|insertInto|updateTable|deleteFrom|using|from|\w+Join)\(\s*\[?\s*"(\w+)/g;
const SQL = /\bsql(?:<[^`]*>)?`((?:[^`$]|\$(?!\{)|\$\{(?:[^{}]|\{[^{}]*\})*\})*)`/g;
const WRITTEN_QUERY = /\b(?:from|join|into|update|using|copy)\s+(\w+)/g;
const KIND_TEST =
  /\bstage_type\s*[!=]==|[!=]==\s*[\w.?]*\bstage_type\b|(?:switch |includes|has)\([\w.?]*\bstage_type\)/;

/** @typedef {Map<string, string>} Sources by path from the project's root */

/**
 * @param {Sources} sources
 * @returns {string[]} each broken rule, in a sentence
 */
export function findBreaches(sources) {
  const product = new Map([...sources].filter(([file]) => !TEST_CODE.test(file)));
  const server = new Map([...product].filter(([file]) => file.startsWith("server/")));
  return [...importBreaches(server), ...tableBreaches(server), ...kindBreaches(product)];
}

/**
 * @param {string} file
 * @returns {string}
 */
function moduleOf(file) {
  const parts = file.split("/");
  return parts.slice(0, GROUPS.includes(parts[1] ?? "") && parts.length > 3 ? 3 : 2).join("/");
}

/**
 * @param {string} module
 * @returns {number}
 */
function depthOf(module) {
  return LAYERS.findIndex((layer) => layer.includes(module.split("/")[1] ?? ""));
}

/**
 * @param {Sources} server
 * @returns {string[]}
 */
function importBreaches(server) {
  const breaches = [];
  /** @type {Map<string, Map<string, string>>} for each module, those that it imports and a file that does so */
  const arrows = new Map();
  for (const [file, text] of server) {
    const own = moduleOf(file);
    if (depthOf(own) < 0) breaches.push(`layer: ${file} is in no layer.`);
    for (const [, specifier = ""] of text.matchAll(IMPORT)) {
      const target = posix.join(posix.dirname(file), specifier);
      const other = moduleOf(target);
      if (!target.startsWith("server/") || other === own) continue;
      if (target !== `${other}/index.ts`) breaches.push(`index: ${file} imports ${target}, not ${other}/index.ts.`);
      if (depthOf(other) < depthOf(own)) breaches.push(`layer: ${file} imports ${target}, which is above it.`);
      else arrows.set(own, (arrows.get(own) ?? new Map()).set(other, file));
    }
  }
  return [...breaches, ...cycles(arrows)];
}

/**
 * @param {Map<string, Map<string, string>>} arrows
 * @returns {string[]} the shortest cycle through each module that is on one
 */
function cycles(arrows) {
  const found = new Map();
  for (const start of arrows.keys()) {
    const paths = new Map([[start, [start]]]);
    for (const [module, path] of paths) {
      const next = arrows.get(module) ?? new Map();
      if (next.has(start)) {
        const steps = path.map((from, index) => arrows.get(from)?.get(path[index + 1] ?? start));
        found.set(path.toSorted().join(), `cycle: ${[...path, start].join(" → ")}, through ${steps.join(", ")}.`);
        break;
      }
      for (const other of next.keys()) if (!paths.has(other)) paths.set(other, [...path, other]);
    }
  }
  return [...found.values()];
}

/**
 * A module owns the tables that it adds to `Database`. graphile-worker's belong to platform/jobs.
 * @param {Sources} server
 * @returns {string[]}
 */
function tableBreaches(server) {
  const owners = new Map([["graphile_worker", "server/platform/jobs"]]);
  for (const [file, text] of server) {
    const [, members = ""] = /^ {2}interface Database \{\n(.*?)^ {2}\}/ms.exec(text) ?? [];
    for (const [, table = ""] of members.matchAll(/^ {4}(\w+):/gm)) owners.set(table, moduleOf(file));
  }
  return [...server].flatMap(([file, text]) => {
    const statements = [...text.matchAll(SQL)].map(([, statement]) => statement).join("\n");
    const named = [...text.matchAll(BUILT_QUERY), ...statements.matchAll(WRITTEN_QUERY)].map(([, name = ""]) => name);
    if (statements.includes("graphile_worker.")) named.push("graphile_worker");
    const foreign = [...new Set(named)].filter((table) => (owners.get(table) ?? moduleOf(file)) !== moduleOf(file));
    return [
      ...foreign.map((table) => `table: ${file} queries ${table}, which ${owners.get(table)} owns.`),
      ...(text.includes("graphile_worker._private") ? [`table: ${file} uses a private table of graphile-worker.`] : []),
    ];
  });
}

/**
 * @param {Sources} product
 * @returns {string[]}
 */
function kindBreaches(product) {
  return [...product]
    .filter(([file, text]) => !/^\w+\/kinds\//.test(file) && KIND_TEST.test(text))
    .map(([file]) => `kind: ${file} compares stage_type. Ask the kind for a trait instead.`);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const files = ["server", "shared", "web"]
    .flatMap((top) => readdirSync(join(ROOT, top), { recursive: true }).map((name) => `${top}/${name}`))
    .filter((file) => /\.tsx?$/.test(file));
  const breaches = findBreaches(new Map(files.map((file) => [file, readFileSync(join(ROOT, file), "utf8")])));
  for (const breach of breaches) console.log(breach);
  if (breaches.length > 0) fail(`${breaches.length} breaches of the rules for modules: see docs/architecture.md.`);
}
