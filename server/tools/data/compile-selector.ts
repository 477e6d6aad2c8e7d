import { compile } from "css-select";
import { parse, type Selector } from "css-what";
import { type AnyNode, type Element, isTag } from "domhandler";

/** Each counts from 1. */
interface Position {
  "nth-child": number;
  "nth-last-child": number;
  "nth-of-type": number;
  "nth-last-of-type": number;
}

const COUNTS = ["nth-child", "nth-last-child", "nth-of-type", "nth-last-of-type"] as const;
const OWN = "known-";
const positions = new WeakMap<Element, Position>();

const pseudos = Object.fromEntries(
  COUNTS.map((count) => [
    OWN + count,
    (element: Element, formula?: string | null): boolean => fits(positionOf(element)?.[count] ?? 1, formula ?? ""),
  ]),
);

/**
 * Takes a selector that `selectorFaults` has passed. css-select counts an element's siblings at each test of
 * `:nth-child`, which takes minutes on a long table. Here they are counted once.
 */
export function compileSelector(selector: string, scope?: Element): (element: Element) => boolean {
  return compile<AnyNode, Element>(withOwnCounts(parse(selector)), { pseudos }, scope);
}

function withOwnCounts(group: Selector[][]): Selector[][] {
  return group.map((tokens) =>
    tokens.map((token) => {
      if (token.type !== "pseudo") return token;
      if (Array.isArray(token.data)) return { ...token, data: withOwnCounts(token.data) };
      return token.name.startsWith("nth-") ? { ...token, name: OWN + token.name } : token;
    }),
  );
}

function positionOf(element: Element): Position | undefined {
  if (positions.has(element)) return positions.get(element);
  const siblings = element.parent?.children.filter(isTag) ?? [];
  const totals = new Map<string, number>();
  for (const { name } of siblings) totals.set(name, (totals.get(name) ?? 0) + 1);
  const seen = new Map<string, number>();
  for (const [index, sibling] of siblings.entries()) {
    const before = seen.get(sibling.name) ?? 0;
    seen.set(sibling.name, before + 1);
    positions.set(sibling, {
      "nth-child": index + 1,
      "nth-last-child": siblings.length - index,
      "nth-of-type": before + 1,
      "nth-last-of-type": (totals.get(sibling.name) ?? 0) - before,
    });
  }
  return positions.get(element);
}

/** Whether a position is an+b for some n from 0. */
function fits(position: number, formula: string): boolean {
  const written = formula.replace(/\s/g, "").toLowerCase().replace("even", "2n").replace("odd", "2n+1");
  const [factor = "", offset] = written.split("n");
  if (offset === undefined) return position === Number(factor);
  const step = Number(/\d/.test(factor) ? factor : `${factor}1`);
  const distance = position - Number(offset);
  return step === 0 ? distance === 0 : distance % step === 0 && distance / step >= 0;
}
