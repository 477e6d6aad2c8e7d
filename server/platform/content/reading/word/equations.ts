import { scripted } from "../../../../../shared/scripted.ts";
import { child, childrenOf, type Element, switchAt, valueAt } from "../office/xml.ts";

/** An equation on one line, as one would type it: `x=(-b±√(b²-4ac))/(2a)`. */
export function writeEquation(element: Element | undefined): string {
  if (!element || /Pr$|^del$|^moveFrom$/.test(element.name)) return "";
  const part = (name: string): string => writeEquation(child(element, name));
  const each = (name: string): string[] => childrenOf(element, name).map(writeEquation);
  const setting = (name: string): string | undefined => valueAt(element, `${element.name}Pr`, name);
  const scripts = (): string => scripted(part("sub"), "subscript") + scripted(part("sup"), "superscript");
  switch (element.name) {
    case "t":
      return element.text;
    case "f":
      return setting("type") === "noBar"
        ? `${part("num")}; ${part("den")}`
        : `${grouped(part("num"))}/${grouped(part("den"))}`;
    case "sSub":
    case "sSup":
    case "sSubSup":
      return (child(element, "e", "f") ? grouped(part("e")) : part("e")) + scripts();
    case "sPre":
      return scripts() + part("e");
    case "rad":
      return `${scripted(part("deg"), "superscript")}√(${part("e")})`;
    case "nary":
      return `${setting("chr") ?? "∫"}${scripts()} ${grouped(part("e"))}`;
    case "d":
      return (setting("begChr") ?? "(") + each("e").join(setting("sepChr") ?? "|") + (setting("endChr") ?? ")");
    case "func":
      return part("fName") + (child(element, "e", "d") ? part("e") : `(${part("e")})`);
    case "limLow":
      return part("e") + scripted(part("lim"), "subscript");
    case "limUpp":
      return part("e") + scripted(part("lim"), "superscript");
    case "acc":
      return grouped(part("e")) + (setting("chr") ?? "\u0302");
    case "bar":
      return grouped(part("e")) + (setting("pos") === "top" ? "\u0305" : "\u0332");
    case "phant":
      return switchAt(element, "phantPr", "show") === false ? "" : part("e");
    case "m":
      return each("mr").join("; ");
    case "mr":
      return each("e").join(", ");
    case "eqArr":
      return each("e").join("; ").replaceAll("&", "");
    default:
      return sequence(element.children);
  }
}

function grouped(text: string): string {
  return /^(?:[\d.]+|\p{L}\p{No}*|\([^()]*\))$/u.test(text) ? text : `(${text})`;
}

/** A fraction that touches another term is put in brackets, or 1½ would read as 11/2. */
function sequence(elements: readonly Element[]): string {
  const terms = elements
    .map((element) => ({ name: element.name, text: writeEquation(element) }))
    .filter(({ text }) => text);
  const isOperator = (letter = " "): boolean => /[\s=+\-−±<>≤≥≈≠,;]/.test(letter);
  const written = terms.map(({ name, text }, at) =>
    name !== "f" || (isOperator(terms[at - 1]?.text.at(-1)) && isOperator(terms[at + 1]?.text.at(0)))
      ? text
      : `${/\d/.test(terms[at - 1]?.text.at(-1) ?? "") ? " " : ""}(${text})`,
  );
  return written.join("");
}
