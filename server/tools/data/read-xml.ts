import { decodeHTMLStrict } from "entities";
import { SaxesParser } from "saxes";
import type { Json, JsonObject } from "../../../shared/json.ts";
import { asSchema, kindsOf, partOf } from "../../../shared/kinds/tool/conversions/template-schema.ts";
import { isListed } from "../../../shared/kinds/tool/conversions/xml-json.ts";
import { reasonOf } from "../../../shared/result.ts";
import { quoteAll } from "../../../shared/table/issue-list.ts";
import { sizeLimit, TableFault } from "../../../shared/table/operations/typed-table.ts";

export interface XmlRules {
  lists: string[];
  /** The artifact's. What it calls a list, a group or text is one, whatever this document suggests. */
  schema: JsonObject | undefined;
}

interface XmlReading {
  value: Json;
  /** The paths of the elements that are lists only because they repeat in this document. */
  repeated: string[];
}

/** All the elements at one path, which have one form throughout the document. */
interface Place {
  name: string;
  path: string[];
  inside: Map<string, Place>;
  /** Of one element. */
  schema: JsonObject;
  isList: boolean;
  repeats: boolean;
  hasAttributes: boolean;
}

interface Element {
  attributes: [string, string][];
  children: Map<Place, Element[]> | undefined;
  /** Where its text, with that of the elements in it, lies in the document's. */
  start: number;
  end: number;
  hasOwnText: boolean;
  isNil: boolean;
}

const DEEPEST = 200;
const MOST_PLACES = 100_000;
const TEXT_KEY = "#text";

/** Every value stays text, so an id keeps its zeros and its digits. It throws a `TableFault`. */
export function readXml(xml: string, { lists, schema }: XmlRules): XmlReading {
  const places: Place[] = [];
  function placeIn(owner: Place, name: string): Place {
    const known = owner.inside.get(name);
    if (known) return known;
    if (places.length >= MOST_PLACES)
      throw new TableFault(
        `The XML has more than ${MOST_PLACES.toLocaleString("en")} kinds of element, which is the limit.`,
      );
    const path = [...owner.path, name];
    const declared = partOf(owner.schema, name) ?? {};
    const isArray = kindsOf(declared).includes("array");
    const place = newPlace(path, isArray ? asSchema(declared.items) : declared, isArray || isListed(lists, path));
    owner.inside.set(name, place);
    places.push(place);
    return place;
  }

  const top = newPlace([], schema ?? {}, false);
  const { document, text } = parse(xml, top, placeIn);
  // A list that has no element at all is still there, and empty.
  for (const place of [...places]) for (const name of listsWithin(place, lists)) placeIn(place, name);

  const repeated = places.filter(({ repeats, isList }) => repeats && !isList);
  const misfits = repeated.filter((place) => kindsOf(place.schema).length > 0);
  if (misfits.length > 0) {
    const names = quoteAll(misfits.map(({ path }) => path.join("/")));
    throw new TableFault(`These elements repeat, but the shape has one of each: ${names}. Add them to the lists.`);
  }

  const count = sizeLimit("Split the XML into parts.");
  function jsonOf(element: Element, place: Place): Json {
    const own = element.hasOwnText ? text.slice(element.start, element.end).trim() : "";
    count(own.length + place.name.length, 1 + place.inside.size);
    if (element.isNil) return null;
    if (!isGroup(place)) return own;
    const entries = element.attributes.map(([name, value]): [string, Json] => [`@${name}`, value]);
    for (const inner of place.inside.values()) {
      const values = (element.children?.get(inner) ?? []).map((child) => jsonOf(child, inner));
      const [only] = values;
      if (inner.isList || inner.repeats) entries.push([inner.name, values]);
      else if (only !== undefined) entries.push([inner.name, only]);
    }
    return Object.fromEntries(own ? [...entries, [TEXT_KEY, own]] : entries);
  }
  return { value: jsonOf(document, top), repeated: repeated.map(({ path }) => path.join("/")) };
}

function newPlace(path: string[], schema: JsonObject, isList: boolean): Place {
  return { name: path.at(-1) ?? "", path, inside: new Map(), schema, isList, repeats: false, hasAttributes: false };
}

function isGroup({ inside, schema, hasAttributes }: Place): boolean {
  const kinds = kindsOf(schema);
  return inside.size > 0 || (kinds.length > 0 ? kinds.includes("object") : hasAttributes);
}

function listsWithin({ path, schema }: Place, lists: string[]): string[] {
  const named = lists.flatMap((list) => {
    const name = list.slice(list.lastIndexOf("/") + 1);
    return name !== list && isListed([list], [...path, name]) ? name : [];
  });
  const declared = Object.entries(asSchema(schema.properties)).filter(([, part]) =>
    kindsOf(asSchema(part)).includes("array"),
  );
  return [...named, ...declared.map(([name]) => name)];
}

function newElement(start: number): Element {
  return { attributes: [], children: undefined, start, end: start, hasOwnText: false, isNil: false };
}

/** saxes reads no DTD, so it fetches nothing and expands no entity that a document declares. */
function parse(
  xml: string,
  top: Place,
  placeIn: (owner: Place, name: string) => Place,
): { document: Element; text: string } {
  const root = { element: newElement(0), place: top };
  const open: (typeof root)[] = [];
  let text = "";
  let entity = "";
  const parser = new SaxesParser({ xmlns: false });
  // Feeds often use those of HTML, such as &nbsp;, which each stand for a character.
  parser.ENTITIES = new Proxy(parser.ENTITIES, {
    get(_, name): string | undefined {
      entity = `&${String(name)};`;
      const decoded = /^&\w+;$/.test(entity) ? decodeHTMLStrict(entity) : entity;
      return decoded === entity ? undefined : decoded;
    },
  });
  parser.on("opentag", ({ name, attributes }) => {
    if (open.length >= DEEPEST) throw new TableFault(`The XML is nested deeper than the limit of ${DEEPEST} levels.`);
    const owner = open.at(-1) ?? root;
    const [element, place] = [newElement(text.length), placeIn(owner.place, name)];
    for (const [key, value] of Object.entries(attributes)) {
      if (/:nil$/.test(key)) element.isNil = value === "true" || value === "1";
      else if (!/^xmlns(?::|$)|^xsi:type$/.test(key)) element.attributes.push([key, value]);
    }
    place.hasAttributes ||= element.attributes.length > 0;
    owner.element.children ??= new Map();
    const siblings = owner.element.children.get(place);
    if (siblings) siblings.push(element);
    else owner.element.children.set(place, [element]);
    place.repeats ||= siblings !== undefined;
    open.push({ element, place });
  });
  parser.on("closetag", () => {
    const closed = open.pop();
    if (closed) closed.element.end = text.length;
  });
  function addText(piece: string): void {
    const current = open.at(-1);
    if (current) current.element.hasOwnText ||= /\S/.test(piece);
    text += piece;
  }
  parser.on("text", addText);
  parser.on("cdata", addText);

  // Servers often send a blank line before the declaration, where XML allows none.
  const trimmed = xml.trimStart();
  if (!trimmed) throw new TableFault("The XML is empty.");
  try {
    parser.write(trimmed).close();
  } catch (error) {
    if (error instanceof TableFault) throw error;
    const line = parser.line + xml.slice(0, xml.length - trimmed.length).split("\n").length - 1;
    throw new TableFault(explain(trimmed, line, reasonOf(error).replace(/^\d+:\d+: /, ""), entity));
  }
  return { document: root.element, text };
}

function explain(xml: string, line: number, reason: string, entity: string): string {
  if (/^<(?:!doctype html|html)/i.test(xml)) return "This is a web page, not XML. Use Table from a page.";
  if (!xml.startsWith("<")) return `This is not XML. It begins with ${quoteAll([xml.slice(0, 40)])}.`;
  if (reason.startsWith("undefined entity"))
    return `Line ${line} of the XML uses ${quoteAll([entity])}. Entities that a document defines are not expanded.`;
  const advice = reason.includes("entity") ? " A lone & is written &amp;." : "";
  return `The XML cannot be read at line ${line}: ${reason}${advice}`;
}
