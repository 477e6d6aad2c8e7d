import { LIMITS } from "../limits.ts";
import { ok, type Result } from "../result.ts";
import { POSITIONS } from "./evaluate.ts";
import { DEFAULT } from "./functions/registry.ts";
import { type Condition, parseExpression } from "./parse-condition.ts";
import { attemptParse, type Reference, SyntaxProblem } from "./syntax.ts";

interface Tagged {
  expression: Condition;
  /** As it is written, braces and all. */
  tag: string;
}

/** `body` is for a test that holds, or for each item. */
export interface Block extends Tagged {
  kind: "if" | "each";
  body: TemplatePart[];
  otherwise: TemplatePart[];
  /** What `as |row|` calls the item. */
  alias?: Reference;
}

export type TemplatePart = { kind: "text"; text: string } | ({ kind: "value" } & Tagged) | Block;

const LITERAL_HINT = "To write two braces as text, put a backslash before them: \\{{.";
const UNREADABLE = `Every {{ needs a name and then }}. ${LITERAL_HINT}`;

export function parseTemplate(source: string): Result<TemplatePart[]> {
  if (!source.includes("{{")) return ok(source ? [{ kind: "text", text: source }] : []);
  return attemptParse(() => {
    const most = LIMITS.templateCharacters;
    if (source.length > most)
      throw new SyntaxProblem(`A template holds up to ${most} characters. Pass long text in a file.`);
    const reader = new TemplateReader();
    for (const piece of piecesOf(source)) reader.read(piece);
    return reader.finish();
  }, UNREADABLE);
}

/** None of a template that does not parse. */
export function readableParts(source: string): TemplatePart[] {
  const parts = parseTemplate(source);
  return parts.ok ? parts.value : [];
}

interface Tag {
  text: string;
  start: number;
}

const BRACKETED = String.raw`\[(?:\\[^]|[^\]\\])*\]`;
/** Braces in quotes or in a name's brackets close nothing. A bracket straight after a name opens an index instead. */
const TAG_TOKEN = new RegExp(
  String.raw`"(?:\\[^]|[^"\\])*"|'(?:\\[^]|[^'\\])*'|(?<![\w\])])(?:${BRACKETED})|(?<=[\w\])])\[|[^{}"'[]`,
  "y",
);

/** Where the tag that opens at `start` ends, if it does. */
function endOfTag(source: string, start: number): number | undefined {
  const close = source.startsWith("{{{", start) ? "}}}" : "}}";
  let at = start + close.length;
  for (TAG_TOKEN.lastIndex = at; TAG_TOKEN.test(source); ) at = TAG_TOKEN.lastIndex;
  return source.startsWith(close, at) ? at + close.length : undefined;
}

function* piecesOf(source: string): Generator<string | Tag> {
  let from = 0;
  for (let start = source.indexOf("{{"); start >= 0; ) {
    const before = source.slice(from, start);
    yield before.replace(/\\$/, "");
    const isEscaped = before.endsWith("\\") && !before.endsWith("\\\\");
    const end = isEscaped ? start + 2 : endOfTag(source, start);
    if (end === undefined) throw new SyntaxProblem(UNREADABLE);
    if (!isEscaped) yield { text: source.slice(start, end), start };
    from = isEscaped ? start : end;
    start = source.indexOf("{{", end);
  }
  yield source.slice(from);
}

const WORD = String.raw`[^\s!"#%-,./;->@[-^\`{-~]+`;
const STEP = `(?:${BRACKETED}|${WORD})`;
/** A name by itself may hold what in a sum would be a sign, as `item.first-name` does. */
const NAME = new RegExp(String.raw`^@?${STEP}(?:\s*(?:\.#|\.|/\s*)${STEP})*$`);
const SEGMENT = new RegExp(String.raw`(${BRACKETED})|[^.\s]+`, "g");
const CONSTANT = /^(?:true|false|null|undefined|-?\d+(?:\.\d+)?)$/;

const OPENING = /^\{\{([#^]|\s*else\s)\s*(if|unless|each)(?![\w-])/;
const CLOSING = /^\{\{\/\s*(\w+)\s*\}\}$/;
const ELSE = /^\{\{(?:\^|\s*else)\s*\}\}$/;
const ALIAS = /(?<=\s)as\s+\|([^|]*)\|\s*$/;

interface OpenBlock {
  block: Block;
  word: string;
  /** The arms in the order written. The first is being read. */
  arms: TemplatePart[][];
  /** An `{{else if}}` ends with the block that it continues. */
  isChained: boolean;
}

/** Builds a template's parts from its tags in turn. Its methods throw a `SyntaxProblem`. */
export class TemplateReader {
  readonly #parts: TemplatePart[] = [];
  readonly #open: OpenBlock[] = [];

  /** The `{{#each}}` blocks whose item can be named here, the outermost first. */
  get loops(): Block[] {
    return this.#open.flatMap(({ block, arms }) => (block.kind === "each" && arms[0] === block.body ? block : []));
  }

  /** What would close the innermost block. */
  get closing(): string | undefined {
    return this.#open.findLast(({ isChained }) => !isChained)?.word;
  }

  /** Gives the part that a tag begins, if any. */
  read(piece: string | Tag): TemplatePart | undefined {
    if (typeof piece === "string") return piece ? this.#add({ kind: "text", text: piece }) : undefined;
    const { text } = piece;
    const [opening, sign = "", word = ""] = OPENING.exec(text) ?? [];
    if (opening) return this.#begin(piece, opening.length, sign, word);
    const closed = CLOSING.exec(text)?.[1];
    if (closed) this.#end(text, closed);
    else if (ELSE.test(text)) this.#turnOver(text);
    else return this.#insert(piece);
    return undefined;
  }

  finish(): TemplatePart[] {
    const open = this.#open.findLast(({ isChained }) => !isChained);
    if (open) throw new SyntaxProblem(`${open.block.tag} needs its {{/${open.word}}}.`);
    return this.#parts;
  }

  #add(part: TemplatePart): TemplatePart {
    (this.#open.at(-1)?.arms[0] ?? this.#parts).push(part);
    return part;
  }

  #insert(tag: Tag): TemplatePart {
    const { text } = tag;
    // Other template languages have a comment, a partial or a block there.
    if (/^\{\{(?:[!#/>^~*]|\s*else\s)/.test(text)) throw unsupported(text);
    const braces = text.startsWith("{{{") ? 3 : 2;
    const expression = this.#expression(tag, text.startsWith("{{&") ? 3 : braces, text.length - braces);
    return this.#add({ kind: "value", expression, tag: text });
  }

  #begin(tag: Tag, from: number, sign: string, word: string): TemplatePart {
    const isChained = sign.includes("else");
    if (isChained) this.#turnOver(tag.text);
    if (this.#open.length >= LIMITS.definitionDepth) throw new SyntaxProblem("Its blocks are nested too deeply.");
    const named = ALIAS.exec(tag.text.slice(0, -2));
    const kind = word === "each" ? "each" : "if";
    const expression = this.#expression(tag, from, named?.index ?? tag.text.length - 2);
    const block: Block = { kind, expression, tag: tag.text, body: [], otherwise: [] };
    if (kind === "each" && !mayBeList(expression)) throw new SyntaxProblem(`${tag.text} needs a list to go over.`);
    if (kind === "each" && named) block.alias = aliasIn(tag, named);
    this.#add(block);
    const arms = [block.body, block.otherwise];
    this.#open.push({ block, word, arms: (word === "unless") !== (sign === "^") ? arms.reverse() : arms, isChained });
    return block;
  }

  #turnOver(tag: string): void {
    const arms = this.#open.at(-1)?.arms;
    if (!arms) throw new SyntaxProblem(`${tag} belongs inside an {{#if}} or an {{#each}}.`);
    if (arms.length < 2) throw new SyntaxProblem(`${tag} cannot follow an {{else}}.`);
    arms.shift();
  }

  #end(tag: string, word: string): void {
    const { closing } = this;
    if (closing !== word)
      throw new SyntaxProblem(closing ? `{{/${closing}}} must come before ${tag}.` : `${tag} closes nothing.`);
    this.#open.length = this.#open.findLastIndex(({ isChained }) => !isChained);
  }

  #expression(tag: Tag, from: number, to: number): Condition {
    const inner = tag.text.slice(from, to);
    const source = inner.trim();
    const start = tag.start + from + inner.length - inner.trimStart().length;
    if (CONSTANT.test(source)) throw unsupported(tag.text);
    if (NAME.test(source)) {
      const path = [...source.matchAll(SEGMENT)].map(
        ([plain, bracketed]) => bracketed?.slice(1, -1).replace(/\\([\\\]])/g, "$1") ?? plain,
      );
      const reference = { path, start, end: start + source.length };
      const isWord = !source.startsWith("[");
      return { kind: "name", reference: isWord ? this.#bind(reference, tag.text, source === "this") : reference };
    }
    const bind = (reference: Reference): Reference => this.#bind({ ...reference, isOperand: true }, tag.text, false);
    try {
      const expression = parseExpression(source, { start, bind });
      if (expression.kind !== "literal") return expression;
    } catch (error) {
      if (error instanceof SyntaxProblem)
        throw error.message.includes(tag.text) ? error : new SyntaxProblem(`In ${tag.text}: ${error.message}`);
    }
    throw unsupported(tag.text);
  }

  /** Outside a loop, `this.name` is a name like any other. */
  #bind(reference: Reference, tag: string, needsLoop: boolean): Reference {
    const { path: written } = reference;
    const [head = "", ...members] = written;
    const { loops } = this;
    const isPosition = head.startsWith("@");
    const depth = head === "this" || isPosition ? loops.length - 1 : loops.findLastIndex(isCalled(head));
    const loop = loops[depth];
    if (isPosition && (!POSITIONS.has(head) || members.length > 0))
      throw new SyntaxProblem(`${tag} is not supported. A loop has ${[...POSITIONS.keys()].join(", ")}.`);
    if (!loop && (isPosition || needsLoop)) throw new SyntaxProblem(`${tag} belongs inside an {{#each}}.`);
    if (!loop) return reference;
    const list = isPosition ? undefined : listPathOf(loop);
    if (!list && members.some((member) => member !== "length"))
      throw new SyntaxProblem(`${tag} names a part of \`${head}\`, but the items of ${loop.tag} are plain text.`);
    return { ...reference, path: list ? [...list, "0", ...members] : [], local: { depth, written } };
  }
}

export function isCalled(name: string): (loop: Block) => boolean {
  return ({ alias }) => alias?.path[0] === name;
}

/** The list that declares a loop's items. A function's result has none. */
export function listPathOf({ expression }: Pick<Block, "expression">): string[] | undefined {
  if (expression.kind === "name") return expression.reference.path.length > 0 ? expression.reference.path : undefined;
  const [first] = expression.kind === "call" && expression.function === DEFAULT ? expression.operands : [];
  return first && listPathOf({ expression: first });
}

function mayBeList(expression: Condition): boolean {
  if (expression.kind !== "call") return expression.kind === "name";
  return expression.function === DEFAULT || (expression.function.returns === "list" && expression.members.length === 0);
}

export const ALIAS_NAME = /^(?!(?:this|else|true|false|null|undefined)$)[\p{L}_][\p{L}\p{N}_]*$/u;

function aliasIn(tag: Tag, { 1: between = "", index }: RegExpExecArray): Reference {
  const name = between.trim();
  if (!ALIAS_NAME.test(name))
    throw new SyntaxProblem(`In ${tag.text}: give the item one name, as in {{#each orders as |order|}}.`);
  const start = tag.start + tag.text.indexOf(name, tag.text.indexOf("|", index));
  return { path: [name], start, end: start + name.length };
}

function unsupported(tag: string): SyntaxProblem {
  return new SyntaxProblem(
    `${tag} is not supported. Use {{name}}, {{item.[Two Words]}}, {{upper(name)}}, {{#if name}} … {{else}} … {{/if}} or {{#each list}} … {{/each}}. ${LITERAL_HINT}`,
  );
}
