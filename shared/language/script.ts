import type { SyntaxNode } from "@lezer/common";
import {
  after,
  before,
  childrenOf,
  enclosing,
  functionNamed,
  givesOneName,
  initializerOf,
  isAssigned,
  isFunction,
  isSame,
  itemsOf,
  ScriptTree,
  type Word,
} from "./script-tree.ts";

/** `ctx.input`, `ctx.artifacts`, `ctx.vars`, and the object that a script returns. */
export type ScriptGroup = "input" | "artifacts" | "vars" | "result";

export interface ScriptReference extends Word {
  group: ScriptGroup;
  /** It also names a variable, as in `const { region } = ctx.input`. */
  isShorthand?: boolean;
}

interface StageRead extends Word {
  of: "callbacks" | "previous";
}

/** What can be told of a script without running it. It claims only what is certain. */
interface ScriptFacts {
  /** In the order written. */
  references: ScriptReference[];
  /** The stages that it names, as in `ctx.callbacks.hold` and `ctx.previous.draft`. */
  stages: StageRead[];
  /** The groups that it also uses in ways that cannot be followed. */
  hidden: Set<ScriptGroup>;
  /** The keys that it puts into `ctx.input` or `ctx.artifacts` itself. */
  added: Set<string>;
  /** Its names and the contents of its strings, but not its comments. */
  names: Set<string>;
  strings: Set<string>;
  /** Whether every key of every object that it builds is written out in it. */
  spellsOutKeys: boolean;
  /** Whether it builds an object other than its result. */
  buildsObjects: boolean;
}

interface Script {
  script_lang: "node" | "python";
  script_code: string;
}

/** A longer script would hold up typing. It is left to the run, which refuses the same reads. */
const LONGEST_PARSED = 100_000;
const MOST_REMEMBERED = 100;
const bySource = new Map<string, ScriptFacts>();
const byStage = new WeakMap<Script, ScriptFacts>();

/** Parsed once for each text, so that only typing in a script parses, and only that script. */
export function scriptFacts(script: Script): ScriptFacts {
  const known = byStage.get(script);
  if (known) return known;
  const key = `${script.script_lang} ${script.script_code}`;
  const facts = bySource.get(key) ?? readScript(script);
  byStage.set(script, facts);
  if (key.length <= LONGEST_PARSED) bySource.set(key, facts);
  if (bySource.size > MOST_REMEMBERED) bySource.delete(bySource.keys().next().value ?? "");
  return facts;
}

/** The code with one field, port or artifact under another id. Its own variables keep their names. */
export function renameInScript(script: Script, group: ScriptGroup, from: string, to: string): string {
  return scriptFacts(script)
    .references.filter((reference) => reference.group === group && reference.name === from)
    .reduceRight(
      (code, { start, end, isShorthand }) =>
        code.slice(0, start) + (isShorthand ? `${to}: ${from}` : to) + code.slice(end),
      script.script_code,
    );
}

function readScript({ script_lang, script_code }: Script): ScriptFacts {
  const parsed = script_code.length <= LONGEST_PARSED && ScriptTree.read(script_lang, script_code, factsOf);
  return (
    parsed || {
      references: [],
      stages: [],
      hidden: new Set([...GIVEN, "result"]),
      added: new Set(),
      names: new Set(script_code.split(/\W+/)),
      strings: new Set(script_code.split(/["'`]/)),
      spellsOutKeys: false,
      buildsObjects: true,
    }
  );
}

function factsOf(tree: ScriptTree): ScriptFacts | undefined {
  const entry = tree.nodes.some(({ type }) => type.isError) ? undefined : entryOf(tree);
  if (!entry) return undefined;
  const flow = new ContextFlow(tree);
  const [parameter] = itemsOf(entry.getChild("ParamList"));
  if (parameter) flow.bind(parameter, "ctx");
  const returned = returnedBy(tree, entry);
  const results = returned.map((node) => resultKeys(tree, node));
  if (results.includes(undefined)) flow.hidden.add("result");
  const textsOf = (kind: RegExp): string[] =>
    tree.nodes.flatMap((node) => (kind.test(node.name) ? tree.text(node) : []));
  const names = new Set(textsOf(/^((Variable|Property)(Name|Definition)|Number)$/));
  const reads = flow.reads.filter(({ group, name }) => !flow.altered.has(group) && !flow.added.has(name));
  return {
    references: [...reads, ...results.flatMap((keys) => keys ?? [])].sort((a, b) => a.start - b.start),
    stages: flow.stages,
    hidden: new Set([...flow.hidden, ...flow.altered]),
    added: flow.added,
    names,
    strings: new Set(textsOf(/String$/).map((text) => unquoted(text))),
    spellsOutKeys:
      ![...names].some((name) => MAKES_KEYS.test(name)) && !tree.nodes.some((node) => computesKey(tree, node)),
    buildsObjects: tree.nodes.some((node) => isObject(node) && !returned.some((result) => isSame(result, node))),
  };
}

function unquoted(literal: string): string {
  return literal
    .replace(/^[a-z]*("""|'''|["'`])(.*)\1$/is, "$2")
    .replace(
      /\\u([\da-f]{4})|\\(["'`])/gi,
      (_, code?: string, quote?: string) => quote ?? String.fromCharCode(Number(`0x${code}`)),
    );
}

/** The default export, or `main`. */
function entryOf(tree: ScriptTree): SyntaxNode | undefined {
  const statements = childrenOf(tree.nodes[0]);
  if (tree.isPython) {
    return statements.findLast((node) => isFunction(node) && tree.text(node.getChild("VariableName")) === "main");
  }
  const mark = tree.nodes.find((node) => tree.text(node) === "default" && node.parent?.name.startsWith("Export"));
  let exported = before(mark)?.name === "as" ? before(before(mark)) : after(mark);
  if (exported) exported = unwrapped(exported);
  if (exported?.name === "VariableName") return functionNamed(tree, tree.definitionOf(exported));
  return exported && isFunction(exported) ? exported : undefined;
}

function unwrapped(node: SyntaxNode): SyntaxNode {
  const inner = node.name === "ParenthesizedExpression" ? childrenOf(node)[1] : undefined;
  return inner ? unwrapped(inner) : node;
}

function returnedBy(tree: ScriptTree, entry: SyntaxNode): SyntaxNode[] {
  const body = childrenOf(entry).at(-1);
  if (body && body.name !== "Block" && body.name !== "Body") return [unwrapped(body)];
  return tree.nodes
    .filter((node) => node.name === "ReturnStatement" && isSame(enclosing(node, isFunction), entry))
    .map((statement) => unwrapped(childrenOf(statement)[1] ?? statement));
}

/** Nothing unless every key is written out. */
function resultKeys(tree: ScriptTree, object: SyntaxNode): ScriptReference[] | undefined {
  const keys = isObject(object) ? keysOf(tree, object) : [undefined];
  return keys.every((key) => key !== undefined) ? keys.map((key) => ({ ...key, group: "result" })) : undefined;
}

/** Functions whose results have keys that come from data. */
const MAKES_KEYS =
  /^(call|parse(?!Float|Int).*|loads?|.*dict.*|fromEntries|fromkeys|groupBy|groups|setdefault|update|defineProperty|Reflect|Counter|vars|locals|eval|literal_eval|writerows?|exec|Function|import_module)$/i;

function computesKey(tree: ScriptTree, node: SyntaxNode): boolean {
  switch (node.name) {
    case "ImportDeclaration":
    case "DynamicImport":
    case "DictionaryComprehensionExpression":
      return true;
    case "Property":
      return node.getChild("[") !== null;
    case "DictionaryExpression":
      return node
        .getChildren(":")
        .some((colon) => !tree.word(before(colon)) || !/^[{,]$/.test(before(before(colon))?.name ?? ""));
    case "MemberExpression":
      return isAssigned(node) && !keyOf(tree, node).word;
    default:
      return false;
  }
}

const GIVEN = ["input", "artifacts", "vars"] as const;
type Held = "ctx" | (typeof GIVEN)[number];

function isGiven(name: string): name is (typeof GIVEN)[number] {
  return GIVEN.some((group) => group === name);
}

/** Each is followed by recursion. */
const MOST_ALIASES = 200;
const COPIES = /^((structuredClone|dict|(copy\.)?(deep)?copy)\(|Object\.assign\(\{\}, ?)it\)$/;

/** Follows `ctx` and what it is given through variables, patterns and the script's own functions. */
class ContextFlow {
  readonly reads: ScriptReference[] = [];
  readonly stages: StageRead[] = [];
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
    else if (isGiven(word.name)) this.bind(target, word.name);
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
      else if (isGiven(word.name)) this.#follow(member, word.name);
      else if (word.name === "callbacks" || word.name === "previous") this.#readStage(member, word.name);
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

  #readStage(node: SyntaxNode, of: StageRead["of"]): void {
    if (node.parent?.name !== "MemberExpression" || before(node)) return;
    const { word, isAttribute } = keyOf(this.#tree, node.parent);
    const isMethod = isAttribute && after(node.parent)?.name === "ArgList";
    if (word && !isMethod) this.stages.push({ ...word, of });
  }

  #read(group: ScriptGroup, word: Word | undefined, isShorthand = false): void {
    if (!word) this.hidden.add(group);
    else if (!this.#copyKeys.has(word.name)) this.reads.push({ ...word, group, isShorthand });
  }
}

function mark(groups: Set<ScriptGroup>, held: Held): void {
  for (const group of held === "ctx" ? GIVEN : [held]) groups.add(group);
}

function isObject({ name }: SyntaxNode): boolean {
  return name === "ObjectExpression" || name === "DictionaryExpression";
}

/** `undefined` stands for a spread, or a key that is computed. */
function keysOf(tree: ScriptTree, object: SyntaxNode): ((Word & { isShorthand: boolean }) | undefined)[] {
  return entryStarts(tree, object).map((key) => {
    const word = (after(key)?.name ?? ":") === ":" ? tree.word(key) : undefined;
    return word && { ...word, isShorthand: !after(key) };
  });
}

function entryStarts(tree: ScriptTree, object: SyntaxNode): (SyntaxNode | undefined)[] {
  const entries = childrenOf(object).filter((node) => node.name !== "}" && /^[{,]$/.test(before(node)?.name ?? ""));
  return entries.map((entry) => (tree.isPython ? entry : childrenOf(entry)[0]));
}

function isSpread(tree: ScriptTree, node: SyntaxNode | undefined): boolean {
  return /^(\.\.\.|\*\*)$/.test(tree.text(before(node)));
}

/** The keys that an object has apart from those of `spread`. Nothing unless the script spells them all out. */
function keysBeside(tree: ScriptTree, object: SyntaxNode, spread: SyntaxNode): string[] | undefined {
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
function keyOf(tree: ScriptTree, member: SyntaxNode): { word?: Word; isAttribute: boolean } {
  const last = childrenOf(member).at(-1);
  if (last?.name === "PropertyName") return { word: tree.word(last), isAttribute: true };
  const inside = before(last?.name === "Subscript" ? childrenOf(last).at(-1) : last);
  return { word: before(inside)?.name === "[" ? tree.word(inside) : undefined, isAttribute: false };
}
