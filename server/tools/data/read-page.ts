import { type AnyNode, type Document, DomHandler, Element, isTag, isText } from "domhandler";
import { DomUtils, Parser } from "htmlparser2";
import {
  type PageArguments,
  type PagePick,
  pageColumns,
  pagePicks,
} from "../../../shared/kinds/tool/conversions/page-table.ts";
import { quote } from "../../../shared/table/issue-list.ts";
import { sizeLimit, sizeOf, TableFault } from "../../../shared/table/operations/typed-table.ts";
import type { Table } from "../../../shared/table/table.ts";
import { compileSelector } from "./compile-selector.ts";

const DEEPEST = 1000;
const IF_EXPECTED = "If that can happen, allow the stage to find nothing.";
const ADDRESSES = new Set(["href", "src", "action", "poster", "data-src"]);

/** No script runs, and nothing is fetched. It throws a `TableFault`. */
export function readPage(html: string, args: Omit<PageArguments, "page">): Table {
  const { selector, columns, base_url, allow_empty } = args;
  if (base_url && !URL.canParse(base_url))
    throw new TableFault(`${quote(base_url)} is not a web address. Write it in full, starting with https://.`);
  const { children } = parsePage(html);
  if (!children.some(isTag) && (html.trim() || !allow_empty))
    throw new TableFault(
      `This is not a web page. ${html.trim() ? `It begins with ${quote(html.trim())}.` : "It is empty."}`,
    );
  const matches = DomUtils.findAll(compileSelector(selector.trim()), children);
  if (matches.length === 0 && !allow_empty)
    throw new TableFault(`Nothing in the page matches ${quote(selector)}. ${IF_EXPECTED}`);

  const stated = DomUtils.findOne(({ name, attribs }) => name === "base" && "href" in attribs, children)?.attribs.href;
  const base = URL.parse(stated ?? "", base_url || undefined)?.href;
  const rowSet = new Set(matches);
  const readers = pagePicks(columns).map((pick) => ({ pick, read: cellReader(pick, rowSet, base), isFound: false }));
  const count = sizeLimit("Choose a selector that matches less.");
  const rows = matches.map((match) => {
    const row = readers.map((reader) => {
      const values = reader.read(match);
      reader.isFound ||= values.length > 0;
      return values.filter(Boolean).join(", ");
    });
    count(sizeOf(row), row.length);
    return row;
  });
  const lacking = allow_empty ? undefined : readers.find(({ isFound }) => !isFound)?.pick;
  if (lacking) {
    const sought = [
      lacking.selector && quote(lacking.selector),
      lacking.attribute && `the attribute ${quote(lacking.attribute)}`,
    ];
    throw new TableFault(
      `No row has ${sought.filter(Boolean).join(" with ")}, for the column ${quote(lacking.as)}. ${IF_EXPECTED}`,
    );
  }
  return { columns: pageColumns(columns).map(({ name }) => name), rows };
}

class BoundedHandler extends DomHandler {
  override onopentag(name: string, attributes: Record<string, string>): void {
    if (this.tagStack.length > DEEPEST)
      throw new TableFault(`The page is nested deeper than the limit of ${DEEPEST.toLocaleString("en")} levels.`);
    super.onopentag(name, attributes);
  }
}

/** People take their selectors from a browser, whose tree has a `tbody` in each table and nothing in a `template`. */
function parsePage(html: string): Document {
  const handler = new BoundedHandler();
  new Parser(handler).end(html);
  for (const element of DomUtils.findAll(
    ({ name }) => name === "table" || name === "template",
    handler.root.children,
  )) {
    if (element.name === "table") addBodies(element);
    else element.children = [];
  }
  return handler.root;
}

function addBodies(table: Element): void {
  const { children } = table;
  let body: Element | undefined;
  table.children = [];
  for (const child of children) {
    if (isTag(child) && child.name !== "tr") body = undefined;
    else if (isTag(child) && !body) {
      body = new Element("tbody", {});
      DomUtils.appendChild(table, body);
    }
    // With no parent, it is not first looked for among its old siblings.
    Object.assign(child, { parent: null, prev: null, next: null });
    DomUtils.appendChild(body ?? table, child);
  }
}

/** Gives what a column finds in a row. */
function cellReader(pick: PagePick, rows: ReadonlySet<Element>, base: string | undefined): (row: Element) => string[] {
  const attribute = pick.attribute.trim().toLowerCase();
  const find = finder(pick.selector.trim(), rows);
  function attributeOf({ attribs }: Element): string {
    const value = attribs[attribute]?.trim() ?? "";
    return (value && base && ADDRESSES.has(attribute) && URL.parse(value, base)?.href) || value;
  }
  return (row) =>
    find(row)
      .filter(({ attribs }) => !attribute || Object.hasOwn(attribs, attribute))
      .slice(0, pick.all ? undefined : 1)
      .map(attribute ? attributeOf : textOf);
}

function finder(selector: string, rows: ReadonlySet<Element>): (row: Element) => Element[] {
  if (!selector || selector === ":scope") return (row) => [row];
  const isRelative = /(?:^|,)\s*[>+~]|:scope/.test(selector);
  const looksBeside = /(?:^|,)\s*(?::scope\s*)?[+~]/.test(selector);
  const fixed = isRelative ? undefined : compileSelector(selector);
  return (row) => {
    const roots: AnyNode[] = [...row.children];
    // What follows a row belongs to it, up to the next row.
    for (let next = looksBeside ? row.next : null; next && !(isTag(next) && rows.has(next)); next = next.next)
      roots.push(next);
    return DomUtils.findAll(fixed ?? compileSelector(selector, row), roots);
  };
}

const UNSEEN = new Set(["script", "style", "noscript"]);
const APART = new Set(
  "address article aside blockquote br caption dd details div dl dt figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr li main nav ol option p pre section summary table td th tr ul".split(
    " ",
  ),
);

/** As it reads on the screen, in one line. */
function textOf(element: Element): string {
  const pieces: string[] = [];
  function gather(node: AnyNode): void {
    if (isText(node)) pieces.push(node.data);
    if (!isTag(node) || UNSEEN.has(node.name)) return;
    const gap = APART.has(node.name) ? " " : "";
    pieces.push(gap);
    node.children.forEach(gather);
    pieces.push(gap);
  }
  element.children.forEach(gather);
  return pieces.join("").replace(/\s+/g, " ").trim();
}
