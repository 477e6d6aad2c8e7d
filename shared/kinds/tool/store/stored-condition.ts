import { callsClock, referencesIn, writeConditionPath } from "../../../language/condition.ts";
import { type Condition, parseCondition } from "../../../language/parse-condition.ts";
import type { PathRewrite, Reference } from "../../../language/syntax.ts";
import { rewriteTemplate, templateReadsClock, templateReferences } from "../../../language/template-names.ts";
import { LIMITS } from "../../../limits.ts";
import { ok, type Result, refused } from "../../../result.ts";

// The condition of a store tool is about two things at once: a stored row, and the stage's own values. A `{{…}}` in it,
// in quotes or not, is one more such value. It is never pasted into the text, so no answer can change what is asked.

/** A `{{…}}`, or a quoted text with one in it. */
interface Slot {
  /** As it is written, which is also the name of its value. */
  written: string;
  template: string;
  isQuoted: boolean;
  start: number;
}

export interface StoredCondition {
  /** Each slot is a name in it. */
  tree: Condition;
  /** By where they start. */
  slots: Map<number, Slot>;
  /** Outside the slots. */
  names: Reference[];
}

const TAG = String.raw`\{\{(?:(?!\}\}).)*\}\}`;
const quoted = (mark: string): string => String.raw`${mark}(?:${TAG}|\\.|(?!${TAG})[^${mark}\\])*${mark}`;
const TEXT_OR_TAG = new RegExp([quoted('"'), quoted("'"), TAG].join("|"), "gs");

export function parseStoredCondition(source: string): Result<StoredCondition> {
  const slots = new Map<number, Slot>();
  // Past the limit the parser refuses it at once, and searching it first could take long.
  const masked = (source.length > LIMITS.conditionCharacters ? "" : source).replace(
    TEXT_OR_TAG,
    (written, start: number) => {
      if (!/\{\{.*\}\}/s.test(written)) return written;
      const isQuoted = !written.startsWith("{");
      const template = isQuoted ? written.slice(1, -1).replace(/\\(["'])/g, "$1") : written;
      slots.set(start, { written, template, isQuoted, start });
      return "$".padEnd(written.length, "_");
    },
  );
  const tree = parseCondition(masked || source);
  if (!tree.ok) return tree;
  const references = referencesIn(tree.value);
  const isWhole = ({ start, end }: Reference): boolean => end - start === slots.get(start)?.written.length;
  if (references.filter(isWhole).length < slots.size)
    return refused({ path: "", message: "A {{…}} stands for one whole value. Put it where a value would be." });
  return ok({ tree: tree.value, slots, names: references.filter(({ start }) => !slots.has(start)) });
}

/** What the panel calls the stored row. As in `table_filter`, `item` does too, where it cannot be a loop's item. */
export const STORED_ROW = "row";

export interface Vocabulary {
  isColumn(name: string): boolean;
  /** A field, a port, a loop's `item`, or the like. */
  isValue(name: string): boolean;
}

export type Meaning = { kind: "column"; name: string; members: string[] } | { kind: "value" | "unknown" | "unclear" };

/** Where a condition has a word for the row, bare names are the stage's. Otherwise columns come first. */
export function meaningsIn({ names }: StoredCondition, { isColumn, isValue }: Vocabulary): (path: string[]) => Meaning {
  const paths = names.map(({ path }) => path);
  const hasBareColumn = paths.some(([head = ""]) => isColumn(head) && !isValue(head));
  const row = [STORED_ROW, "item"].find(
    (word) => paths.some(([head, name]) => head === word && name !== undefined) && !(isValue(word) && hasBareColumn),
  );
  return ([head = "", ...rest]) => {
    const [name, ...members] = rest;
    if (head === row && name !== undefined) return { kind: "column", name, members };
    // In `email == item.email` under a loop, with a field `email`, either side could be the column.
    if (row && isValue(row) && isValue(head) && isColumn(head)) return { kind: "unclear" };
    if (isColumn(head) && !(row && isValue(head))) return { kind: "column", name: head, members: rest };
    return { kind: isValue(head) ? "value" : "unknown" };
  };
}

/** Why a condition whose names are all known would not pick rows as its author means it to. */
export function conditionFault(condition: StoredCondition, meaningOf: (path: string[]) => Meaning): string | undefined {
  const { tree, names, slots } = condition;
  const advice = (name: string): string =>
    `Write ${writeConditionPath([STORED_ROW, name])} for the column, and {{${name}}} for the value.`;
  const [unclear] = names.find(({ path }) => meaningOf(path).kind === "unclear")?.path ?? [];
  if (unclear) return `\`${unclear}\` is both a column and a value. ${advice(unclear)}`;
  const columnAt = (node: Condition): string | undefined => {
    const meaning =
      node.kind === "name" && !slots.has(node.reference.start) ? meaningOf(node.reference.path) : undefined;
    return meaning?.kind === "column" && meaning.members.length === 0 ? meaning.name : undefined;
  };
  for (const test of testsIn(tree)) {
    const name = test.kind === "binary" ? columnAt(test.left) : undefined;
    if (name !== undefined && test.kind === "binary" && name === columnAt(test.right))
      return `It compares the column \`${name}\` with itself. ${advice(name)}`;
  }
  const isAboutRows = tree.kind === "literal" || names.some(({ path }) => meaningOf(path).kind === "column");
  if (!isAboutRows) return "It names no column of the table, so it would hold for every row or for none.";
  return loneValueFault(tree, (name) => slots.get(name.start)?.isQuoted ?? false);
}

/** As in `status == "open" || "new"`, or a whole condition in quotes. Either holds for every row. */
export function loneValueFault(
  tree: Condition,
  isText: (name: Reference) => boolean = () => false,
): string | undefined {
  const isLone = (test: Condition): boolean =>
    test.kind === "literal" ? typeof test.value !== "boolean" : test.kind === "name" && isText(test.reference);
  if (!testsIn(tree).some(isLone)) return undefined;
  return 'A text or a number stands alone in it, and tests nothing. Compare each with a column: status == "open" || status == "new".';
}

/** What `&&`, `||` and `!` put together. */
function testsIn(node: Condition): Condition[] {
  if (node.kind === "unary" && node.operator === "!") return testsIn(node.operand);
  const isJoin = node.kind === "binary" && (node.operator === "&&" || node.operator === "||");
  return isJoin ? [node.left, node.right].flatMap(testsIn) : [node];
}

/** Every name that may be the stage's. Only the table can tell which of the bare ones are columns. */
export function storedConditionReferences(source: string): Result<Reference[]> {
  if (source.trim() === "") return ok([]);
  const read = parseStoredCondition(source);
  if (!read.ok) return read;
  const references = [...read.value.names];
  for (const { template } of read.value.slots.values()) {
    const inner = templateReferences(template);
    if (!inner.ok) return inner;
    references.push(...inner.value);
  }
  return ok(references);
}

export function storedConditionReadsClock(source: string): boolean {
  const read = source.trim() === "" ? undefined : parseStoredCondition(source);
  if (!read?.ok) return false;
  return (
    callsClock(read.value.tree) || [...read.value.slots.values()].some(({ template }) => templateReadsClock(template))
  );
}

/** Follows a rename of the stage's own names. With no word for the row, a name that opens a test is taken for a column. */
export function rewriteStoredCondition(source: string, rewrite: PathRewrite): string {
  const read = source.trim() === "" ? undefined : parseStoredCondition(source);
  if (!read?.ok) return source;
  const { tree, slots, names } = read.value;
  const hasWord = names.some(
    ({ path: [head, name] }) => name !== undefined && (head === STORED_ROW || head === "item"),
  );
  const columns = new Set(hasWord ? [] : testsIn(tree).map((test) => referencesIn(test)[0]));
  const edits = [
    ...names.flatMap((name) => {
      const next = columns.has(name) && name.path.length === 1 ? undefined : rewrite(name.path);
      return next ? { ...name, text: writeConditionPath(next) } : [];
    }),
    ...[...slots.values()].map(({ written, start }) => ({
      start,
      end: start + written.length,
      text: rewriteTemplate(written, rewrite),
    })),
  ];
  return edits
    .sort((a, b) => b.start - a.start)
    .reduce((text, { start, end, text: next }) => text.slice(0, start) + next + text.slice(end), source);
}
