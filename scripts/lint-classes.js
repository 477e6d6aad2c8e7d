// Tailwind passes over a class that it does not know, and the theme drops most of its colours and sizes. The linters
// that check for this read only `className`, and so miss the tables of looks that components choose from.
import { readdirSync, readFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { __unstable__loadDesignSystem } from "@tailwindcss/node";
import { parseSync, Visitor } from "rolldown/utils";
import { ROOT } from "./run.js";

/** React Flow acts on these, and Tailwind's variants refer to the rest. */
const MARKER = /^(nodrag|nopan|nowheel|nokey|(group|peer)(\/.+)?)$/;
/** Outside `className`, a text is taken for classes if a word of it starts like a utility that the theme decides. */
const THEMED = /(^|[\s:])(bg|text|border|ring|outline|fill|stroke|divide|decoration|shadow|rounded)-(?!\d*$)/;

const folder = resolve(process.argv[2] ?? join(ROOT, "web"));
const theme = join(ROOT, "web/ui/theme.css");
const tailwind = await __unstable__loadDesignSystem(readFileSync(theme, "utf8"), { base: join(theme, "..") });
const ownClasses = new Set(
  filesIn(join(ROOT, "web"), /\.css$/).flatMap((file) => readFileSync(file, "utf8").match(/(?<=\.)[a-z][\w-]*/g) ?? []),
);

for (const file of filesIn(folder, /(?<!\.test)\.tsx?$/)) {
  const source = readFileSync(file, "utf8");
  for (const { text, start } of classListsIn(file, source)) {
    for (const name of text.split(/\s+/).filter(isUnknown)) {
      const line = source.slice(0, start).split("\n").length;
      console.error(`${relative(ROOT, file)}:${line}: no style defines the class ${name}`);
      process.exitCode = 1;
    }
  }
}

/**
 * @param {string} top
 * @param {RegExp} pattern
 * @returns {string[]}
 */
function filesIn(top, pattern) {
  return readdirSync(top, { recursive: true, encoding: "utf8" })
    .filter((name) => pattern.test(name))
    .map((name) => join(top, name));
}

/**
 * @param {string} name
 * @returns {boolean}
 */
function isUnknown(name) {
  return name !== "" && !MARKER.test(name) && !ownClasses.has(name) && tailwind.candidatesToCss([name])[0] === null;
}

/**
 * @param {string} file
 * @param {string} source
 * @returns {{ text: string, start: number }[]}
 */
function classListsIn(file, source) {
  /** @type {{ text: string, start: number }[]} */
  const lists = [];
  /** Whether the texts in each enclosing node are classes. Those that are compared or looked up are not. */
  const within = [false];
  /** @param {boolean} areClasses */
  const enter = (areClasses) => void within.push(areClasses);
  const exit = () => void within.pop();
  /**
   * @param {unknown} text
   * @param {number} start
   */
  const take = (text, start) => {
    if (typeof text === "string" && (within.at(-1) || THEMED.test(text))) lists.push({ text, start });
  };
  new Visitor({
    JSXAttribute: ({ name }) => enter(name.type === "JSXIdentifier" && /className$/i.test(name.name)),
    "JSXAttribute:exit": exit,
    CallExpression: ({ callee }) => enter(callee.type === "Identifier" && callee.name === "clsx"),
    "CallExpression:exit": exit,
    BinaryExpression: () => enter(false),
    "BinaryExpression:exit": exit,
    MemberExpression: () => enter(false),
    "MemberExpression:exit": exit,
    Literal: ({ value, start }) => take(value, start),
    TemplateElement: ({ value, start }) => take(value.cooked, start),
  }).visit(parseSync(file, source).program);
  return lists;
}
