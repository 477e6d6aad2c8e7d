import type { SyntaxNode } from "@lezer/common";
import type { ScriptGroup, ScriptReference } from "./script.ts";
import { isObject, isSpread, keyOf, keysBeside } from "./script-objects.ts";
import {
  after,
  before,
  childrenOf,
  functionNamed,
  givesOneName,
  isAssigned,
  isSame,
  itemsOf,
  type ScriptTree,
  type Word,
} from "./script-tree.ts";

type Held = "ctx" | "input" | "artifacts";

/** Each is followed by recursion. */
const MOST_ALIASES = 200;
const COPIES = /^((structuredClone|dict|(copy\.)?(deep)?copy)\(|Object\.assign\(\{\}, ?)it\)$/;

/** Follows `ctx`, `ctx.input` and `ctx.artifacts` through variables, patterns and the script's own functions. */
export class ContextFlow {
  readonly reads: ScriptReference[] = [];
  readonly hidden = new Set<ScriptGroup>();
  /** The groups to which the script may add any key. */
  readonly altered = new Set<ScriptGroup>();
  readonly added = new Set<string>();
  readonly #tree: ScriptTree;
  readonly #bound = new Set<number>();
  /** What the copy that is being followed holds of its own. */
  #copyKeys = new Set<string>();

  constructor(tree: ScriptTree) {
    this.#tree = tree;
  }

  bind(target: SyntaxNode, held: Held): void {
    if (this.#bound.has(target.from)) return;
    if (this.#bound.size >= MOST_ALIASES) {
      mark(this.altered, held);
      return;
    }
    this.#bound.add(target.from);
    if (target.name === "ObjectPattern") {
      for (const property of target.getChildren("PatternProperty")) this.#destructure(property, held);
      return;
    }
    const uses = this.#tree.usesOf(target);
    if (!uses) mark(this.hidden, held);
    for (const use of uses ?? []) this.#follow(use, held);
  }

  #destructure(property: SyntaxNode, held: Held): void {
    const [key, next, renamed] = childrenOf(property);
    const word = this.#tree.word(key);
    const isShorthand = next?.name !== ":";
    const target = isShorthand ? key : renamed;
    if (this.#tree.text(key) === "..." && next) {
      mark(this.hidden, held);
      this.bind(next, held);
    } else if (!word || !target) mark(this.hidden, held);
    else if (held !== "ctx") this.#read(held, word, isShorthand);
    else if (word.name === "input" || word.name === "artifacts") this.bind(target, word.name);
  }

  /** `node` is an expression whose value is `held`. */
  #follow(node: SyntaxNode, held: Held): void {
    const tree = this.#tree;
    const { parent } = node;
    const previous = before(node);
    if (!parent) return;
    if (isAssigned(node)) mark(this.altered, held);
    else if (parent.name === "MemberExpression" && !previous) this.#member(parent, held);
    else if (parent.name === "ParenthesizedExpression" || this.#isOrEmpty(node)) this.#follow(parent, held);
    else if (parent.name === "ArgList") this.#argument(node, parent, held);
    else if (tree.text(previous) === "=" && /^(VariableDeclaration|AssignStatement)$/.test(parent.name)) {
      const target = tree.isPython ? childrenOf(parent)[0] : before(previous);
      if (target && givesOneName(parent)) this.bind(target, held);
      else mark(this.hidden, held);
    } else if (parent.name === "BinaryExpression" && previous?.name === "in" && held !== "ctx") {
      this.#read(held, tree.word(childrenOf(parent)[0]));
    } else if (isSpread(tree, node) && held !== "ctx") this.#spread(node, held);
    else mark(this.hidden, held);
  }

  /** As in `ctx.input ?? {}`. */
  #isOrEmpty(node: SyntaxNode): boolean {
    const operator = after(node);
    return /^(\?\?|\|\||or)$/.test(this.#tree.text(operator)) && this.#tree.text(after(operator)) === "{}";
  }

  #member(member: SyntaxNode, held: Held): void {
    const tree = this.#tree;
    const { word, isAttribute } = keyOf(tree, member);
    if (held === "ctx") {
      if (!word) mark(this.hidden, held);
      else if (word.name === "input" || word.name === "artifacts") this.#follow(member, word.name);
    } else if (isAssigned(member) && !/^.+=$/.test(tree.text(after(member)))) {
      if (word) this.added.add(word.name);
      else mark(this.altered, held);
    } else if (!tree.isPython || !isAttribute) {
      if (word && !tree.isPython && word.name in Object.prototype) mark(this.hidden, held);
      else this.#read(held, word);
    } else if (word?.name === "get" || word?.name === "pop") {
      const [key] = after(member)?.name === "ArgList" ? itemsOf(after(member)) : [];
      this.#read(held, tree.word(key));
    } else if (word?.name === "copy" && member.parent?.name === "CallExpression") this.#follow(member.parent, held);
    else mark(word?.name === "update" || word?.name === "setdefault" ? this.altered : this.hidden, held);
  }

  /** As in `{ ...defaults, greeting: "Hello", ...ctx.input }`. The copy has the same keys, and those beside them. */
  #spread(node: SyntaxNode, group: ScriptGroup & Held): void {
    this.hidden.add(group);
    const object = this.#tree.isPython ? node.parent : node.parent?.parent;
    const beside = object && isObject(object) ? keysBeside(this.#tree, object, node) : undefined;
    if (!object || !beside) return;
    const outer = this.#copyKeys;
    this.#copyKeys = new Set([...outer, ...beside]);
    this.#follow(object, group);
    this.#copyKeys = outer;
  }

  /** A function of the script's own is followed when each of its calls passes the same thing there. */
  #argument(node: SyntaxNode, list: SyntaxNode, held: Held): void {
    const tree = this.#tree;
    const callee = before(list);
    const index = itemsOf(list).findIndex((item) => isSame(item, node));
    const definition = callee?.name === "VariableName" ? tree.definitionOf(callee) : undefined;
    const own = functionNamed(tree, definition);
    if (!own || !definition) {
      const writes = index === 0 && /^(Object\.(assign|definePropert)|Reflect\.set)/.test(tree.text(callee));
      mark(writes ? this.altered : this.hidden, held);
      if (list.parent && COPIES.test(tree.text(list.parent).replace(tree.text(node), "it")))
        this.#follow(list.parent, held);
      return;
    }
    const parameter = itemsOf(own.getChild("ParamList"))[index];
    if (parameter && this.#bound.has(parameter.from)) return;
    const passesTheSame = (call: SyntaxNode): boolean => {
      const given = after(call)?.name === "ArgList" ? itemsOf(after(call))[index] : undefined;
      return (
        given !== undefined && tree.text(given) === tree.text(node) && isSame(this.#rootOf(given), this.#rootOf(node))
      );
    };
    if (parameter && tree.usesOf(definition)?.every(passesTheSame)) this.bind(parameter, held);
    else mark(this.altered, held);
  }

  /** The definition of the variable that an expression starts with. */
  #rootOf(expression: SyntaxNode): SyntaxNode | undefined {
    const first = childrenOf(expression).find(({ name }) => name !== "(");
    return first ? this.#rootOf(first) : this.#tree.definitionOf(expression);
  }

  #read(group: ScriptGroup, word: Word | undefined, isShorthand = false): void {
    if (!word) this.hidden.add(group);
    else if (!this.#copyKeys.has(word.name)) this.reads.push({ ...word, group, isShorthand });
  }
}

function mark(groups: Set<ScriptGroup>, held: Held): void {
  for (const group of held === "ctx" ? (["input", "artifacts"] as const) : [held]) groups.add(group);
}
