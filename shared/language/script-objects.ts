import type { SyntaxNode } from "@lezer/common";
import {
  after,
  before,
  childrenOf,
  givesOneName,
  initializerOf,
  isSame,
  type ScriptTree,
  type Word,
} from "./script-tree.ts";

export function isObject({ name }: SyntaxNode): boolean {
  return name === "ObjectExpression" || name === "DictionaryExpression";
}

/** `undefined` stands for a spread, or a key that is computed. */
export function keysOf(tree: ScriptTree, object: SyntaxNode): ((Word & { isShorthand: boolean }) | undefined)[] {
  return entryStarts(tree, object).map((key) => {
    const word = (after(key)?.name ?? ":") === ":" ? tree.word(key) : undefined;
    return word && { ...word, isShorthand: !after(key) };
  });
}

function entryStarts(tree: ScriptTree, object: SyntaxNode): (SyntaxNode | undefined)[] {
  const entries = childrenOf(object).filter((node) => node.name !== "}" && /^[{,]$/.test(before(node)?.name ?? ""));
  return entries.map((entry) => (tree.isPython ? entry : childrenOf(entry)[0]));
}

export function isSpread(tree: ScriptTree, node: SyntaxNode | undefined): boolean {
  return /^(\.\.\.|\*\*)$/.test(tree.text(before(node)));
}

/** The keys that an object has apart from those of `spread`. Nothing unless the script spells them all out. */
export function keysBeside(tree: ScriptTree, object: SyntaxNode, spread: SyntaxNode): string[] | undefined {
  const written = keysOf(tree, object);
  const keys = entryStarts(tree, object).flatMap((start, index) => {
    const value = after(start);
    if (!value || !isSpread(tree, value)) return [written[index]];
    if (isSame(value, spread)) return [];
    const other = fixedObject(tree, value);
    return other ? keysOf(tree, other) : [undefined];
  });
  return keys.every((key) => key !== undefined) ? keys.map(({ name }) => name) : undefined;
}

/** The object that a variable is defined as, if the script only ever spreads it, and so cannot add to it. */
function fixedObject(tree: ScriptTree, variable: SyntaxNode): SyntaxNode | undefined {
  const definition = variable.name === "VariableName" ? tree.definitionOf(variable) : undefined;
  const value = initializerOf(tree, definition);
  const isOnlySpread = definition && tree.usesOf(definition)?.every((use) => isSpread(tree, use));
  return isOnlySpread && value && isObject(value) && givesOneName(value.parent) ? value : undefined;
}

/** What follows the object in `a.b` or `a["b"]`. */
export function keyOf(tree: ScriptTree, member: SyntaxNode): { word?: Word; isAttribute: boolean } {
  const last = childrenOf(member).at(-1);
  if (last?.name === "PropertyName") return { word: tree.word(last), isAttribute: true };
  const inside = before(last?.name === "Subscript" ? childrenOf(last).at(-1) : last);
  return { word: before(inside)?.name === "[" ? tree.word(inside) : undefined, isAttribute: false };
}
