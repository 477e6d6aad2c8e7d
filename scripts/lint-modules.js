// Enforces the rules for modules in docs/architecture.md.
import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { fileURLToPath } from "node:url";
import { parseSync, Visitor } from "rolldown/utils";
import { fail, ROOT } from "./run.js";

/** From the top. A module imports from its own layer and from those below. */
const LAYERS = [["entry"], ["features"], ["kinds"], ["agent", "tools", "integrations"], ["kernel"], ["platform"]];
/** Each folder in one of these is a module. Any other layer is one module as a whole. */
const GROUPS = ["entry", "features", "kinds", "integrations", "platform"];
/** The same for the folders of web/. A kind's card is in `kinds`, and the rest of its folder is part of `editor`. */
const WEB_LAYERS = [
  ["main.tsx", "routes.tsx", "zod-without-eval.ts", "shell"],
  ["checks", "tables"],
  ["library", "editor", "triggers", "automations", "settings", "accounts", "visitor"],
  ["runs", "chat", "forks", "schedules", "webhooks"],
  ["reference", "examples", "artifacts", "share", "form", "canvas", "kinds", "versions", "connects"],
  ["ui", "api"],
];
const KIND_PANEL = /^web\/kinds\/\w+\/(?!card\.tsx?$)/;
const CLIENTS = "server/entry/cli/client/";
/** All that the commands which talk to a server by HTTP may have of its code: errors, and decoding a local file. */
const FOR_CLIENTS = [
  "server/entry/cli/command.ts",
  "server/platform/config/index.ts",
  "server/platform/content/index.ts",
];
const TEST_CODE = /\.test\.tsx?$|\/(testing|access-table)\//;

const TAKES_TABLES = /^(view|selectFrom|(insert|merge|replace)Into|updateTable|deleteFrom|using|from|table|\w+Join)$/;
/** Tells SQL from prose, in a string that has no `sql` tag. */
const STATEMENT =
  /\bselect\b.*\bfrom\b|\b(insert|merge) into\b|\bdelete from\b|\bupdate\s+\S+(\s+\w+){0,2}\s+set\b|\bjoin\b.*\b(on|using)\b|^\s*(truncate|lock table|alter table|copy \w+ \()/is;
const TABLE_LIST =
  /\b(?:from|join|into|update|using|copy|truncate|lock|table)\s+(?=(?:only\s+)?((?:[\w".]+(?:\s+(?:as\s+)?\w+)?\s*,\s*)*[\w".]+))/gi;
const KIND_TEST =
  /\bstage_type\s*[!=]==|[!=]==\s*[\w.?]*\bstage_type\b|(?:switch |includes|has)\([\w.?]*\bstage_type\)/;

/**
 * @typedef {object} Import
 * @property {string} target by its path from the project's root
 * @property {"value" | "type" | "lazy"} how
 */

/**
 * @typedef {object} Source
 * @property {string} file
 * @property {string} text
 * @property {Import[]} imports
 * @property {string[]} declared the tables that it adds to `Database`
 * @property {string[]} queried names that stand where a table can
 * @property {string[]} strings each string and template in it
 */

/**
 * @param {Map<string, string>} texts by path from the project's root
 * @returns {string[]} each broken rule, in a sentence
 */
export function findBreaches(texts) {
  const sources = [...texts].filter(([file]) => !TEST_CODE.test(file)).map(([file, text]) => read(file, text));
  const server = sources.filter(({ file }) => file.startsWith("server/"));
  return [
    ...moduleBreaches(server),
    ...tableBreaches(server),
    ...sources.flatMap((source) => source.imports.flatMap((each) => sideBreach(source.file, each) ?? [])),
    ...sources
      .filter(({ file, text }) => !/^\w+\/kinds\//.test(file) && KIND_TEST.test(text))
      .map(({ file }) => `kind: ${file} compares stage_type. Ask the kind for a trait instead.`),
  ];
}

/**
 * @param {string} file
 * @param {string} text
 * @returns {Source}
 */
function read(file, text) {
  /** @type {Source} */
  const source = { file, text, imports: [], declared: [], queried: [], strings: [] };
  /** @type {(node: import("rolldown/utils").ESTree.Node | null, how: Import["how"]) => void} */
  const addImport = (node, how) => {
    for (const specifier of stringsIn(node).filter((path) => path.startsWith("."))) {
      source.imports.push({ target: posix.join(posix.dirname(file), specifier), how });
    }
  };
  /** @type {(string: string) => void} */
  const addString = (string) => {
    source.strings.push(string);
    if (STATEMENT.test(string)) source.queried.push(...tablesIn(string));
  };
  /** @type {(node: import("rolldown/utils").ESTree.Node | null | undefined) => void} */
  const addTables = (node) => void source.queried.push(...stringsIn(node).map((name) => name.split(" ")[0] ?? ""));

  new Visitor({
    ImportDeclaration: (node) => addImport(node.source, node.importKind === "type" ? "type" : "value"),
    ExportNamedDeclaration: (node) => addImport(node.source, node.exportKind === "type" ? "type" : "value"),
    ExportAllDeclaration: (node) => addImport(node.source, "value"),
    ImportExpression: (node) => addImport(node.source, "lazy"),
    TSImportType: (node) => addImport(node.source, "type"),
    Literal: (node) => stringsIn(node).forEach(addString),
    TemplateLiteral: (node) => stringsIn(node).forEach(addString),
    TaggedTemplateExpression({ tag, quasi }) {
      if (tag.type === "Identifier" && tag.name === "sql") source.queried.push(...stringsIn(quasi).flatMap(tablesIn));
    },
    CallExpression({ callee, arguments: [first] }) {
      const name = callee.type === "MemberExpression" ? callee.property : callee;
      if (name.type === "Identifier" && TAKES_TABLES.test(name.name)) addTables(first);
      if (text.slice(callee.start, callee.end) === "sql.raw")
        source.queried.push(...stringsIn(first).flatMap(tablesIn));
    },
    ForOfStatement({ left, right }) {
      if (text.slice(left.start, left.end) === "const table") addTables(right);
    },
    TSInterfaceDeclaration({ id, body }) {
      for (const member of id.name === "Database" ? body.body : []) {
        if (member.type === "TSPropertySignature" && member.key.type === "Identifier")
          source.declared.push(member.key.name);
      }
    },
  }).visit(parseSync(file, text).program);
  return source;
}

/**
 * @param {import("rolldown/utils").ESTree.Node | null | undefined} node
 * @returns {string[]} the text of a string, of a template with `$` for each of its holes, or of an array of those
 */
function stringsIn(node) {
  if (node?.type === "Literal") return typeof node.value === "string" ? [node.value] : [];
  if (node?.type === "TemplateLiteral") return [node.quasis.map(({ value }) => value.raw).join("$")];
  if (node?.type === "TSAsExpression") return stringsIn(node.expression);
  return node?.type === "ArrayExpression" ? node.elements.flatMap(stringsIn) : [];
}

/**
 * @param {string} statement
 * @returns {string[]}
 */
function tablesIn(statement) {
  return [...statement.matchAll(TABLE_LIST)]
    .flatMap(([, list = ""]) => list.split(","))
    .map(
      (item) =>
        item
          .trim()
          .split(/\s/)[0]
          ?.replace(/"|^public\./g, "") ?? "",
    );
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
 * @param {string} file
 * @returns {number} -1 outside every layer
 */
function depthOf(file) {
  const [side, folder = ""] = KIND_PANEL.test(file) ? ["web", "editor"] : file.split("/");
  return (side === "web" ? WEB_LAYERS : LAYERS).findIndex((layer) => layer.includes(folder));
}

/**
 * @param {Source[]} server
 * @returns {string[]}
 */
function moduleBreaches(server) {
  const breaches = [];
  /** @type {Map<string, Map<string, string>>} for each module, those that it imports and a file that does so */
  const arrows = new Map();
  for (const { file, imports } of server) {
    const own = moduleOf(file);
    if (depthOf(file) < 0) breaches.push(`layer: ${file} is in no layer.`);
    for (const { target } of imports) {
      const other = moduleOf(target);
      if (!target.startsWith("server/") || other === own) continue;
      if (target !== `${other}/index.ts`) breaches.push(`index: ${file} imports ${target}, not ${other}/index.ts.`);
      if (depthOf(target) < depthOf(file)) breaches.push(`layer: ${file} imports ${target}, which is above it.`);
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
 * @param {Source[]} server
 * @returns {string[]}
 */
function tableBreaches(server) {
  const owners = new Map([["graphile_worker", "server/platform/jobs"]]);
  const breaches = [];
  for (const { file, declared } of server) {
    for (const table of declared) {
      const owner = owners.get(table) ?? moduleOf(file);
      if (owner !== moduleOf(file)) breaches.push(`table: ${file} declares ${table}, which ${owner} owns.`);
      owners.set(table, owner);
    }
  }
  for (const { file, queried, strings } of server) {
    const queue = strings.filter((string) => string.includes("graphile_worker."));
    for (const table of new Set([...queried, ...queue.map(() => "graphile_worker")])) {
      const owner = owners.get(table) ?? moduleOf(file);
      if (owner !== moduleOf(file)) breaches.push(`table: ${file} queries ${table}, which ${owner} owns.`);
    }
    if (strings.some((string) => /\b_private_(jobs|job_queues|tasks|known_crontabs)\b/.test(string))) {
      breaches.push(`table: ${file} uses a private table of graphile-worker.`);
    }
  }
  return breaches;
}

/**
 * The rules for code that runs outside the server: in a browser, in a client command, or in both places.
 * @param {string} file
 * @param {Import} imported
 * @returns {string | undefined}
 */
function sideBreach(file, { target, how }) {
  const [side, other] = [file, target].map((path) => path.split("/")[0]);
  const imports = `${file} imports ${target}`;
  if (file.startsWith(CLIENTS) && other === "server" && !target.startsWith(CLIENTS) && !FOR_CLIENTS.includes(target)) {
    return `client: ${imports}. A client command reaches the server by HTTP alone.`;
  }
  if (side === "web" && other === "server")
    return how === "type" ? undefined : `side: ${imports}, and not only its types.`;
  if (side !== other)
    return other === "server" || other === "web" ? `side: ${imports}. Move what both need to shared/.` : undefined;
  if (side !== "web") return undefined;
  if (depthOf(file) < 0) return `layer: ${file} is in no layer.`;
  const loadsItsPanel = how === "lazy" && KIND_PANEL.test(target) && posix.dirname(target) === posix.dirname(file);
  return depthOf(target) < depthOf(file) && !loadsItsPanel ? `layer: ${imports}, which is above it.` : undefined;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const files = ["server", "shared", "web"]
    .flatMap((top) => readdirSync(join(ROOT, top), { recursive: true }).map((name) => `${top}/${name}`))
    .filter((file) => /\.tsx?$/.test(file));
  const breaches = findBreaches(new Map(files.map((file) => [file, readFileSync(join(ROOT, file), "utf8")])));
  for (const breach of breaches) console.log(breach);
  if (breaches.length > 0) fail(`${breaches.length} breaches of the rules for modules: see docs/architecture.md.`);
}
