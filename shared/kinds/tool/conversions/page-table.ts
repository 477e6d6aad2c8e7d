import { isTraversal, parse, type Selector } from "css-what";
import { z } from "zod";
import type { Column } from "../../../app/data-type.ts";
import { error, type Finding } from "../../../app/validation/finding.ts";
import { jsonValue } from "../../../json.ts";
import { nameClash } from "../../../table/operations/operation.ts";
import {
  type Conversion,
  declaredColumns,
  documentFindings,
  pickedColumnShape,
  tableType,
  unpickedFindings,
} from "./conversion.ts";

const pickSchema = z.strictObject({
  ...pickedColumnShape,
  selector: z.string().default("").describe("Within the row. The row itself when left out."),
  attribute: z.string().default("").describe("Such as href. The text when left out."),
  all: z.boolean().default(false).describe("Every match, with commas between, and not only the first."),
});
export type PagePick = z.output<typeof pickSchema>;

const schema = z.strictObject({
  page: jsonValue.default("").describe("HTML, a file or an HTTP result. A tool stage may leave it out, for its port."),
  selector: z.string().default("").describe("CSS. Each match is a row."),
  columns: z.array(pickSchema).default([]).describe("One column, text, when left out."),
  base_url: z.string().default("").describe("The page's address, which makes its links whole."),
  allow_empty: z.boolean().default(false).describe("A selector that matches nothing is no failure."),
});
export type PageArguments = z.output<typeof schema>;

export const pageTable: Conversion<PageArguments> = {
  arguments: schema,
  templates: ["page", "base_url"],
  gap({ selector, columns }): string | undefined {
    if (!selector.trim()) return "a selector for its rows";
    return columns.some(({ as }) => !as.trim())
      ? "a name for each column"
      : nameClash(pageColumns(columns).map(({ name }) => name));
  },
  summary: ({ selector }) => `A row for each ${selector}`,
  type: ({ columns }, { stage }) => tableType(pageColumns(columns), declaredColumns(stage)),
  *findings(args, around, name): Iterable<Finding> {
    yield* documentFindings(args.page, around, name, "a page");
    for (const fault of selectorFaults(args)) yield error("bad_selector", ["arguments"], `In ${name}, ${fault}`);
    yield* unpickedFindings(
      pageColumns(args.columns).map((column) => column.name),
      around.stage,
      name,
    );
  },
};

export function pagePicks(columns: PagePick[]): PagePick[] {
  return columns.length > 0 ? columns : [pickSchema.parse({ as: "text" })];
}

export function pageColumns(columns: PagePick[]): Column[] {
  return pagePicks(columns).map(({ as, type }) => ({ name: as.trim(), ...(type && { type }) }));
}

/** Each is a sentence with no capital. */
export function selectorFaults({ selector: rows, columns }: PageArguments): string[] {
  return [rows, ...columns.map(({ selector }) => selector)].flatMap((selector, at) => {
    const fault = selector.trim() ? selectorFault(selector, at > 0) : undefined;
    return fault ? `the selector “${selector.slice(0, 100)}” cannot be used. ${fault}` : [];
  });
}

const LONGEST = 1000;
const PLAIN = new Set(
  "root scope empty first-child last-child only-child first-of-type last-of-type only-of-type link any-link checked disabled enabled required optional".split(
    " ",
  ),
);
const NTH = /^nth-(?:last-)?(?:child|of-type)$/;
const FORMULA = /^\s*(?:even|odd|[+-]?\d+|[+-]?\d*n(?:\s*[+-]\s*\d+)?)\s*$/i;

/** A relative selector may begin with a combinator, as `> a` does. */
function selectorFault(selector: string, isRelative: boolean): string | undefined {
  if (selector.length > LONGEST) return `It is longer than ${LONGEST.toLocaleString("en")} characters.`;
  if (/^\s*\.?\//.test(selector)) return "It looks like XPath. Write it in CSS, as in div.price.";
  try {
    return groupFault(parse(selector.trim()), isRelative);
  } catch {
    return "It is not CSS. Check its brackets, quotes and commas.";
  }
}

function groupFault(group: Selector[][], isRelative: boolean): string | undefined {
  const faults = group.flatMap((tokens) => {
    const [first, last] = [tokens[0], tokens.at(-1)];
    if (!first || !last || isTraversal(last)) return "Something must follow its last sign.";
    if (isTraversal(first) && !isRelative) return "It must begin with an element, a class or an id.";
    return tokens.map(tokenFault);
  });
  return faults.find(Boolean);
}

function tokenFault(token: Selector): string | undefined {
  if (token.type === "pseudo-element")
    return `::${token.name} is not an element. Choose text or an attribute for the column instead.`;
  if (
    token.type === "column-combinator" ||
    token.type === "parent" ||
    ("namespace" in token && token.namespace !== null)
  )
    return "The signs | and < are not supported.";
  if (token.type !== "pseudo") return undefined;
  const { name, data } = token;
  if (Array.isArray(data))
    return ["is", "where", "not", "has"].includes(name)
      ? groupFault(data, name === "has")
      : `:${name} is not supported.`;
  if (NTH.test(name))
    return FORMULA.test(data ?? "") ? undefined : `:${name} takes a number, odd, even or the like of 2n+1.`;
  if (name === "contains") return data ? undefined : ':contains takes a text, as in :contains("Price").';
  return PLAIN.has(name) && data === null ? undefined : `:${name} is not supported. A colon in a class is written \\:.`;
}
