import type { OfficePackage, Part } from "../office/office-package.ts";
import { child, childrenOf, descendants, type Element, integer, isTrue, switchAt, valueAt } from "../office/xml.ts";
import { mark } from "./blocks.ts";
import { inUnicode } from "./styles.ts";

export function checkBox(isChecked: boolean | undefined): string {
  return isChecked ? "☒" : "☐";
}

/** A field has a code, such as `PAGE`, and then a result, which is what Word shows. */
export interface Field {
  code: string;
  /** The settings of a legacy form field. */
  form?: Element;
}

function wordsOf(code: string): string[] {
  return [...code.matchAll(/"([^"]*)"|\S+/g)].map(([word, quoted]) => quoted ?? word);
}

export function fieldName({ code }: Field): string {
  return /\w+/.exec(code)?.[0].toUpperCase() ?? "";
}

export function fieldLink(field: Field): string | undefined {
  if (fieldName(field) !== "HYPERLINK") return undefined;
  const words = wordsOf(field.code);
  const address = words.find((word, at) => at > 0 && !word.startsWith("\\") && !/^\\[lot]$/.test(words[at - 1] ?? ""));
  return linkTo(address, words.includes("\\l") ? words[words.indexOf("\\l") + 1] : undefined);
}

/** A link to a place in the document, or to a file beside it, leads nowhere once the text is out. */
export function linkTo(address: string | undefined, anchor: string | undefined): string | undefined {
  if (!address || !/^(?:https?|mailto|ftp|tel):/i.test(address)) return undefined;
  return anchor ? `${address}#${anchor}` : address;
}

/** What Word draws for a field that keeps no result. */
export function fieldFace(field: Field): string {
  const box = child(field.form, "checkBox");
  if (box) return checkBox(switchAt(box, "checked") ?? switchAt(box, "default"));
  const list = child(field.form, "ddList");
  if (list) {
    const chosen = integer(valueAt(list, "result") ?? valueAt(list, "default")) ?? 0;
    return childrenOf(list, "listEntry")[chosen]?.attributes.val?.trim() || mark("Not filled in");
  }
  const [, ...words] = wordsOf(field.code);
  switch (fieldName(field)) {
    case "FORMTEXT":
      return mark("Not filled in");
    case "MACROBUTTON":
    case "GOTOBUTTON":
      return words.slice(1).join(" ");
    case "SYMBOL":
      return inUnicode(String.fromCharCode(Number(words[0]) || 0xfffd), words[words.indexOf("\\f") + 1]);
    case "EQ":
      return equationFace(words.join(" "));
    case "AUTONUM":
    case "AUTONUMLGL":
    case "AUTONUMOUT":
    case "LISTNUM":
      return mark("Automatic number");
    default:
      return "";
  }
}

/** Older versions of Word write fractions and phonetic guides as `EQ` fields. */
function equationFace(code: string): string {
  const [, guide, base] = /\\o ?\\a\w ?\(\\s ?\\up ?\d+ ?\(([^()]*)\)[,;]([^()]*)\)/i.exec(code) ?? [];
  if (base) return `${base}(${guide})`;
  const [, over, under] = /^\\f ?\(([\w.]+)[,;] ?([\w.]+)\)$/i.exec(code) ?? [];
  return under ? `(${over}/${under})` : mark("Equation", code);
}

function textIn(element: Element | undefined): string {
  return descendants(element, "t")
    .map(({ text }) => text)
    .join("");
}

/** Content controls, and the data that some are bound to. */
export class Controls {
  readonly #file: OfficePackage;
  readonly #main: Part;
  #stores?: Map<string, Element>;
  #prompts?: Map<string | undefined, string>;
  readonly #byName = new WeakMap<Element, Map<string, Element[]>>();

  constructor(file: OfficePackage, main: Part) {
    this.#file = file;
    this.#main = main;
  }

  /**
   * What a control shows, where that is not the content that it holds. Word fills a bound control on opening, so
   * programs that make documents often write only the data.
   */
  faceOf(control: Element): string | undefined {
    const properties = child(control, "sdtPr");
    const held = textIn(child(control, "sdtContent"));
    const bound = this.#boundValue(child(properties, "dataBinding"));
    const isPrompt = switchAt(properties, "showingPlcHdr");
    if (child(properties, "checkbox")) {
      const saved = switchAt(properties, "checkbox", "checked") ?? false;
      if (bound && isTrue(bound) !== saved) return checkBox(!saved);
      return held || descendants(control, "sym").length > 0 ? undefined : checkBox(saved);
    }
    const list = child(properties, "dropDownList") ?? child(properties, "comboBox");
    if (!bound || !(list || child(properties, "text") || (isPrompt && child(properties, "date")))) return undefined;
    const item = list?.children.find(({ attributes }) => attributes.value === bound);
    if (list && !item && !isPrompt) return undefined;
    const face = item?.attributes.displayText ?? bound;
    return isPrompt || face.replace(/\s/g, "") !== held.replace(/\s/g, "") ? face : undefined;
  }

  /** Programs that fill in a control often leave it flagged as showing its prompt, which the glossary keeps. */
  isUnfilled(control: Element): boolean {
    if (!switchAt(control, "sdtPr", "showingPlcHdr")) return false;
    this.#prompts ??= new Map(
      childrenOf(child(this.#file.ofKind(this.#main, "glossaryDocument")?.root, "docParts"), "docPart").map((part) => [
        valueAt(part, "docPartPr", "name"),
        textIn(part),
      ]),
    );
    const prompt = this.#prompts.get(valueAt(control, "sdtPr", "placeholder", "docPart"));
    return prompt === undefined || prompt.trim() === textIn(child(control, "sdtContent")).trim();
  }

  /** Follows a path such as `/ns0:order[1]/ns0:total[1]`, the only kind that Word writes. */
  #boundValue(binding: Element | undefined): string | undefined {
    if (!binding) return undefined;
    const { storeItemID = "", xpath = "" } = binding.attributes;
    this.#stores ??= this.#readStores();
    let element = this.#stores.get(storeItemID.toUpperCase());
    for (const step of xpath.split("/").slice(2)) {
      const [, at, name = "", position = "1"] = /^(@?)(?:[\w-]+:)?([^:[\]]+)(?:\[(\d+)\])?$/.exec(step) ?? [];
      if (at) return Object.entries(element?.attributes ?? {}).find(([each]) => each === name)?.[1];
      element = element && this.#childrenByName(element).get(name)?.[Number(position) - 1];
    }
    return element?.children.length === 0 ? element.text : undefined;
  }

  #childrenByName(parent: Element): Map<string, Element[]> {
    const known = this.#byName.get(parent);
    if (known) return known;
    const byName = new Map<string, Element[]>();
    for (const each of parent.children) {
      if (!byName.get(each.name)?.push(each)) byName.set(each.name, [each]);
    }
    this.#byName.set(parent, byName);
    return byName;
  }

  #readStores(): Map<string, Element> {
    const stores = new Map<string, Element>();
    for (const { kind, path } of this.#main.relationships.values()) {
      const part = kind === "customXml" ? this.#file.part(path) : undefined;
      const id = part && this.#file.ofKind(part, "customXmlProps")?.root.attributes.itemID;
      if (part && id) stores.set(id.toUpperCase(), part.root);
    }
    return stores;
  }
}
