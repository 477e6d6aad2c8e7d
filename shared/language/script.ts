import type { SyntaxNode } from "@lezer/common";
import { ContextFlow } from "./script-context.ts";
import { isObject, keyOf, keysOf } from "./script-objects.ts";
import {
  after,
  before,
  childrenOf,
  enclosing,
  functionNamed,
  isAssigned,
  isFunction,
  isSame,
  itemsOf,
  ScriptTree,
  type Word,
} from "./script-tree.ts";

/** `ctx.input`, `ctx.artifacts`, and the object that a script returns. */
export type ScriptGroup = "input" | "artifacts" | "result";

export interface ScriptReference extends Word {
  group: ScriptGroup;
  /** It also names a variable, as in `const { region } = ctx.input`. */
  isShorthand?: boolean;
}

/** What can be told of a script without running it. It claims only what is certain. */
export interface ScriptFacts {
  /** In the order written. */
  references: ScriptReference[];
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
      hidden: new Set(["input", "artifacts", "result"]),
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
