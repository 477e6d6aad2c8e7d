import type { SyntaxNode } from "@lezer/common";
import { parser as javascript } from "@lezer/javascript";
import { parser as python } from "@lezer/python";

/** A name as a script writes it, with where it stands, less any quotes. */
export interface Word {
  name: string;
  start: number;
  end: number;
}

interface Definition {
  node: SyntaxNode;
  scope: SyntaxNode;
}

const FUNCTIONS = /^(Function(Declaration|Expression|Definition)|ArrowFunction|LambdaExpression|MethodDeclaration)$/;
const COMMENTS = /Comment$/;

/** Following variables can take time that grows with the square of a script. */
const STEPS_PER_CHARACTER = 5;
const LEAST_STEPS = 100_000;
let stepsLeft = 0;

function spend(steps: number): void {
  stepsLeft -= steps;
  if (stepsLeft < 0) throw new RangeError("The script takes too long to follow.");
}

export function isFunction(node: SyntaxNode): boolean {
  return FUNCTIONS.test(node.name) || (node.name === "Property" && node.getChild("ParamList") !== null);
}

/** Without comments, which may stand anywhere. */
export function childrenOf(node: SyntaxNode | null | undefined): SyntaxNode[] {
  const children: SyntaxNode[] = [];
  for (let child = node?.firstChild; child; child = child.nextSibling) {
    spend(1);
    if (!COMMENTS.test(child.name)) children.push(child);
  }
  return children;
}

export function before(node: SyntaxNode | undefined): SyntaxNode | undefined {
  spend(1);
  const other = node?.prevSibling ?? undefined;
  return other && COMMENTS.test(other.name) ? before(other) : other;
}

export function after(node: SyntaxNode | undefined): SyntaxNode | undefined {
  const other = node?.nextSibling ?? undefined;
  return other && COMMENTS.test(other.name) ? after(other) : other;
}

export function enclosing(node: SyntaxNode, test: (outer: SyntaxNode) => boolean): SyntaxNode {
  let outer = node.parent ?? node;
  while (outer.parent && !test(outer)) {
    spend(1);
    outer = outer.parent;
  }
  return outer;
}

/** The first node of each item in a list of parameters or arguments. */
export function itemsOf(list: SyntaxNode | null | undefined): SyntaxNode[] {
  return childrenOf(list).filter((node) => !/^[()]$/.test(node.name) && /^[(,]$/.test(before(node)?.name ?? "("));
}

/** Nodes are made afresh at each visit, so they are compared by place. */
export function isSame(a: SyntaxNode | null | undefined, b: SyntaxNode | null | undefined): boolean {
  return Boolean(a && b && a.from === b.from && a.to === b.to && a.type === b.type);
}

/** A parsed script, and which definition each of its variables stands for. */
export class ScriptTree {
  readonly isPython: boolean;
  /** All but comments, in the order written. */
  readonly nodes: SyntaxNode[] = [];
  readonly #code: string;
  readonly #definitions = new Map<string, Definition[]>();
  readonly #mentions = new Map<string, SyntaxNode[]>();

  /** What `inspect` makes of the script. Nothing if that takes too many steps, or more stack than there is. */
  static read<T>(language: "node" | "python", code: string, inspect: (tree: ScriptTree) => T): T | undefined {
    stepsLeft = LEAST_STEPS + code.length * STEPS_PER_CHARACTER;
    try {
      return inspect(new ScriptTree(language, code));
    } catch (error) {
      if (error instanceof RangeError) return undefined;
      throw error;
    }
  }

  private constructor(language: "node" | "python", code: string) {
    this.isPython = language === "python";
    this.#code = code;
    const cursor = (this.isPython ? python : javascript).parse(code).cursor();
    do {
      if (!COMMENTS.test(cursor.name)) this.nodes.push(cursor.node);
    } while (cursor.next());
    for (const node of this.nodes.filter((each) => this.#isVariable(each))) {
      const scope = this.isPython ? pythonScope(node) : javascriptScope(node);
      if (scope) append(this.#definitions, this.text(node), { node, scope });
      else append(this.#mentions, this.text(node), node);
    }
  }

  text(node: SyntaxNode | null | undefined): string {
    return node ? this.#code.slice(node.from, node.to) : "";
  }

  /** A name, or a string that is written out in full. */
  word(node: SyntaxNode | undefined): Word | undefined {
    if (!node) return undefined;
    const { from: start, to: end } = node;
    if (/^(Property(Name|Definition)|VariableDefinition)$/.test(node.name))
      return { name: this.text(node), start, end };
    const name = /String$/.test(node.name) ? /^(["'`])([^\\"'`$]*)\1$/.exec(this.text(node))?.[2] : undefined;
    return name === undefined ? undefined : { name, start: start + 1, end: end - 1 };
  }

  /** Where a variable is defined. Nothing when that is in several places, or outside the script. */
  definitionOf(variable: SyntaxNode): SyntaxNode | undefined {
    const [first, second] = this.#inSight(variable);
    return second && isSame(first?.scope, second.scope) ? undefined : first?.node;
  }

  /** Where a variable is used. Nothing when it is given another value, as its uses may then mean either. */
  usesOf(definition: SyntaxNode): SyntaxNode[] | undefined {
    const name = this.text(definition);
    const [definitions, mentions] = [this.#definitions.get(name) ?? [], this.#mentions.get(name) ?? []];
    spend(definitions.length + mentions.length);
    const scope = definitions.find(({ node }) => isSame(node, definition))?.scope;
    if (!scope || definitions.filter((other) => isSame(other.scope, scope)).length !== 1) return undefined;
    const uses = mentions.filter((use) => holds(scope, use) && isSame(this.#inSight(use)[0]?.node, definition));
    const isShared = mentions.some(({ parent }) => parent?.name === "ScopeStatement");
    return isShared || uses.some((use) => use.name === "VariableDefinition" || isAssigned(use)) ? undefined : uses;
  }

  /** The innermost first. */
  #inSight(variable: SyntaxNode): Definition[] {
    const definitions = this.#definitions.get(this.text(variable)) ?? [];
    spend(1 + definitions.length);
    return definitions
      .filter(({ scope }) => holds(scope, variable))
      .sort(
        (a, b) =>
          a.scope.to - a.scope.from - (b.scope.to - b.scope.from) || Number(!a.scope.parent) - Number(!b.scope.parent),
      );
  }

  #isVariable(node: SyntaxNode): boolean {
    if (node.name === "PropertyDefinition") return node.parent?.name === "Property" && !after(node);
    if (node.name !== "VariableName") return node.name === "VariableDefinition";
    return !(node.parent?.name === "ArgList" && after(node)?.name === "AssignOp");
  }
}

/** What follows the `=` where a variable is defined. */
export function initializerOf(tree: ScriptTree, definition: SyntaxNode | undefined): SyntaxNode | undefined {
  const sign = after(definition);
  return tree.text(sign) === "=" ? after(sign) : undefined;
}

export function functionNamed(tree: ScriptTree, definition: SyntaxNode | undefined): SyntaxNode | undefined {
  if (!definition || !tree.usesOf(definition)) return undefined;
  const value = initializerOf(tree, definition) ?? definition.parent;
  return value && isFunction(value) ? value : undefined;
}

/** Whether a statement defines a variable, and not, as Python can, several with one value. */
export function givesOneName(statement: SyntaxNode | null): boolean {
  if (statement?.name !== "AssignStatement") return statement?.name === "VariableDeclaration";
  return childrenOf(statement).filter(({ name }) => name !== "TypeDef").length === 3;
}

/** Whether an expression is written to, and not only read. */
export function isAssigned(node: SyntaxNode): boolean {
  const { parent } = node;
  switch (parent?.name) {
    case "AssignmentExpression":
    case "UpdateStatement":
      return !before(node);
    case "AssignStatement":
      return childrenOf(parent).some(({ name, from }) => name === "AssignOp" && from >= node.to);
    case "ForOfSpec":
    case "ForInSpec":
      return before(node)?.name === "(";
    default:
      return false;
  }
}

function holds(outer: SyntaxNode, inner: SyntaxNode): boolean {
  return outer.from <= inner.from && inner.to <= outer.to;
}

function append<T>(lists: Map<string, T[]>, key: string, item: T): void {
  const list = lists.get(key) ?? [];
  list.push(item);
  lists.set(key, list);
}

/** Nothing where the name is used and not defined. */
function javascriptScope(node: SyntaxNode): SyntaxNode | undefined {
  if (node.name !== "VariableDefinition") return undefined;
  const owner = enclosing(node, ({ name }) => !name.includes("Pattern"));
  if (owner.name === "ParamList") return owner.parent ?? owner;
  if (/^(CatchClause|FunctionExpression|ClassExpression)$/.test(owner.name)) return owner;
  if (owner.name === "AssignmentExpression") return undefined;
  if (owner.getChild("var")) return enclosing(owner, isFunction);
  return enclosing(owner, ({ name }) => /^(Block|ForStatement|SwitchBody)$/.test(name));
}

function pythonScope(node: SyntaxNode): SyntaxNode | undefined {
  const isScope = (outer: SyntaxNode): boolean => isFunction(outer) || outer.name === "ClassDefinition";
  let target = node;
  while (target.parent && /^(Tuple|Array|Parenthesized)Expression$/.test(target.parent.name)) target = target.parent;
  const owner = target.parent;
  const previous = before(target)?.name;
  if (!owner) return undefined;
  if (owner.name === "ParamList") return previous === "AssignOp" ? undefined : (owner.parent ?? owner);
  if (previous === "def" || previous === "class") return enclosing(owner, isScope);
  let opening = before(target);
  while (opening && /^(,|\*|VariableName|(Tuple|Array|Parenthesized)Expression)$/.test(opening.name))
    opening = before(opening);
  if (opening?.name === "for") return owner.name === "ForStatement" ? enclosing(owner, isScope) : owner;
  const defines =
    previous === "as" ||
    isAssigned(target) ||
    /^(ImportStatement|CapturePattern)$/.test(owner.name) ||
    (owner.name === "NamedExpression" && !previous);
  return defines ? enclosing(target, isScope) : undefined;
}
