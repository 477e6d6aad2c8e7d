import { type JsonObject, own } from "../../../../shared/json.ts";
import {
  conditionFault,
  meaningsIn,
  parseStoredCondition,
} from "../../../../shared/kinds/tool/store/stored-condition.ts";
import { referencesIn, writeConditionPath } from "../../../../shared/language/condition.ts";
import { DEFAULT } from "../../../../shared/language/functions/registry.ts";
import type { Condition } from "../../../../shared/language/parse-condition.ts";
import type { Reference } from "../../../../shared/language/syntax.ts";
import { isEmpty, valueWithin } from "../../../../shared/language/values.ts";
import { invalidAt } from "../../../platform/rpc/index.ts";
import { noSuchColumn, type RowFilter } from "../conditions.ts";
import type { Layout } from "../fit-rows.ts";

export interface BoundCondition {
  /** Absent when no row can meet it, and with no condition when every row does. */
  filter: RowFilter | undefined;
  /** The values that were empty, as the condition names them. */
  blanks: string[];
  /** Puts the author's own words into a message about `filter`. */
  inWords(message: string): string;
}

type Term = { column: string[] } | { value: unknown; written: string };

/**
 * A condition as the table takes it, with each value beside the text and not in it. `values` has them by name, or as the
 * condition spells them. As in SQL, a test against an empty value holds for no row, negated or not.
 */
export function bindCondition(table: Layout, source: string, values: JsonObject): BoundCondition {
  if (source.trim() === "") return { filter: {}, blanks: [], inWords: (message) => message };
  const { tree, termOf } = readTerms(table, source, values);
  const bound: { value: unknown; written: string }[] = [];
  const blanks = new Set<string>();

  function write(node: Condition): string {
    switch (node.kind) {
      case "literal":
        return source.slice(node.start, node.end);
      case "name": {
        const term = termOf(node.reference);
        return "column" in term ? writeConditionPath(["item", ...term.column]) : `$${bound.push(term) - 1}`;
      }
      case "unary":
        return `${node.operator}(${write(node.operand)})`;
      case "binary":
        return node.operator === "includes"
          ? `contains(${write(node.left)},${write(node.right)})`
          : `(${write(node.left)} ${node.operator} ${write(node.right)})`;
      case "call": {
        const members = node.members.map((member) => (member === "length" ? ".length" : `[${member}]`));
        return `${node.function.name}(${node.operands.map(write).join()})${members.join("")}`;
      }
    }
  }

  /** A test against an empty value comes out as `blank`, which is whatever keeps a row out. */
  function decide(node: Condition, blank: boolean): string | boolean {
    if (node.kind === "unary" && node.operator === "!") {
      const inner = decide(node.operand, !blank);
      return typeof inner === "boolean" ? !inner : `!(${inner})`;
    }
    if (node.kind === "binary" && (node.operator === "&&" || node.operator === "||")) {
      const sides = [decide(node.left, blank), decide(node.right, blank)];
      const decisive = node.operator === "||";
      const open = sides.filter((side) => typeof side === "string");
      return sides.includes(decisive) ? decisive : open.length === 0 ? !decisive : `(${open.join(node.operator)})`;
    }
    const asked = emptinessTest(node);
    if (asked) {
      const term = termOf(asked.name);
      return "value" in term && isEmpty(term.value) ? asked.ifEmpty : write(node);
    }
    const terms = unguardedIn(node).map(termOf);
    const empty = terms.flatMap((term) => ("value" in term && isEmpty(term.value) ? term.written : []));
    for (const name of empty) blanks.add(name);
    return empty.length > 0 ? blank : write(node);
  }

  const condition = decide(tree, false);
  const scope = { values: Object.fromEntries(bound.map(({ value }, at) => [`$${at}`, value])) };
  return {
    filter: typeof condition === "string" ? { condition, scope } : condition ? {} : undefined,
    blanks: [...blanks],
    inWords: (message) => message.replace(/^\$(\d+)(?=:)/, (name, at) => bound[Number(at)]?.written ?? name),
  };
}

function readTerms(
  table: Layout,
  source: string,
  values: JsonObject,
): { tree: Condition; termOf(name: Reference): Term } {
  const read = parseStoredCondition(source);
  if (!read.ok) throw invalidAt("condition", read.issues.map(({ message }) => message).join(" "));
  const { tree, slots, names } = read.value;
  const isColumn = (name: string): boolean => table.columns.some((column) => column.name === name);
  const heads = new Set(Object.keys(values).map((key) => key.split(/[.[]/)[0]));
  const meaningOf = meaningsIn(read.value, { isColumn, isValue: (name) => heads.has(name) });
  for (const { path } of names) {
    const meaning = meaningOf(path);
    const name = meaning.kind === "column" ? meaning.name : meaning.kind === "unknown" ? path[0] : undefined;
    if (name !== undefined && !isColumn(name)) throw noSuchColumn(table, name, "condition");
  }
  const fault = conditionFault(read.value, meaningOf);
  if (fault) throw invalidAt("condition", `The condition cannot be used. ${fault}`);

  function termOf({ path, start }: Reference): Term {
    const slot = slots.get(start);
    const meaning = slot ? undefined : meaningOf(path);
    if (meaning?.kind === "column") return { column: [meaning.name, ...meaning.members] };
    const written = slot?.written ?? writeConditionPath(path);
    if (Object.hasOwn(values, written)) return { value: own(values, written), written };
    if (!slot) return { value: valueWithin(values, path), written };
    // From an agent or a script, braces in a text are just text.
    if (slot.isQuoted) return { value: slot.template, written };
    throw invalidAt("condition", `${written} has no value. Leave the braces out, and give the name in \`values\`.`);
  }
  return { tree, termOf };
}

/** `status` alone, or `status == null`: the author has provided for an empty value. */
function emptinessTest(test: Condition): { name: Reference; ifEmpty: boolean } | undefined {
  if (test.kind === "name") return { name: test.reference, ifEmpty: false };
  if (test.kind !== "binary" || (test.operator !== "==" && test.operator !== "!=")) return undefined;
  const [named, other] = test.left.kind === "name" ? [test.left, test.right] : [test.right, test.left];
  const isAsked = named.kind === "name" && other.kind === "literal" && (other.value ?? "") === "";
  return isAsked ? { name: named.reference, ifEmpty: test.operator === "==" } : undefined;
}

/** Its names, but for those that `default` gives a fallback. */
function unguardedIn(node: Condition): Reference[] {
  if (node.kind === "call") return node.operands.slice(node.function === DEFAULT ? 1 : 0).flatMap(unguardedIn);
  if (node.kind === "binary") return [node.left, node.right].flatMap(unguardedIn);
  return node.kind === "unary" ? unguardedIn(node.operand) : referencesIn(node);
}
