import { isRecord, type Json } from "../json.ts";
import { LIMITS } from "../limits.ts";
import { StageFailure } from "../run/run-error.ts";
import { quote } from "../table/issue-list.ts";
import { writeConditionPath } from "./condition.ts";
import { evaluate, nameBehind, resultAndSource } from "./evaluate.ts";
import { hasNoValue, OperandFault } from "./operators.ts";
import { type Block, parseTemplate, readableParts, type TemplatePart } from "./parse-template.ts";
import { parsed } from "./syntax.ts";
import { isTruthy, type Loops, lookUp, type Scope, type Turn, valueAsText } from "./values.ts";

export { rewriteTemplate, templateReferences, writeTemplatePath } from "./template-names.ts";

/** A function was given what it cannot use, or a limit was passed. It fails the stage, unless the caller has a better way. */
export class TemplateFailure extends StageFailure {
  readonly fault: OperandFault;

  constructor(tag: string, fault: OperandFault) {
    const name = fault.path ? `${writeConditionPath(fault.path)}: ` : "";
    const cause = name ? fault.message : fault.message.replace(/^./, (first) => first.toUpperCase());
    super("condition_error", `${tag} cannot be filled in. ${name}${cause}.`);
    this.fault = fault;
  }
}

/** What goes into one tag. */
export interface Insertion {
  /** For messages. */
  name: string;
  /** Where it is just what a name outside the loops stands for. */
  path?: string[];
  /** It is one of a loop's values, and so never the whole text, however few items there are. */
  isRepeated?: boolean;
  value(): unknown;
  text(): string;
}

/** The author's own text, or a value. */
export type Piece = string | Insertion;

interface RenderOptions {
  /** Applied to each inserted value, unless that value is the whole text. */
  encode?: (text: string) => string;
}

/**
 * Throws a `TemplateFailure`, and on a template that `templateReferences` refuses. A name with no value is written as
 * nothing.
 */
export function renderTemplate(source: string, scope: Scope, options: RenderOptions = {}): string {
  return written(unfoldTemplate(source, scope), options);
}

/** The template with its blocks worked out, for a caller that escapes each value for its place. */
export function unfoldTemplate(source: string, scope: Scope): Piece[] {
  return new Unfolding().of(parsed(parseTemplate(source)), scope);
}

/** A template, parsed once for many rows. */
export function compileTemplate(source: string): (scope: Scope) => string {
  const parts = parsed(parseTemplate(source));
  const unfolding = new Unfolding();
  return (scope) => written(unfolding.of(parts, scope), {});
}

/**
 * Renders every string in a tool's `arguments` or a child App's `input`. A string that is one tag keeps the value's
 * type, and its key is left out when there is no value.
 */
export function renderValue(json: Json, scope: Scope): unknown {
  if (typeof json === "string") return renderTyped(json, scope);
  if (Array.isArray(json)) return json.map((element) => renderValue(element, scope) ?? null);
  if (!isRecord(json)) return json;
  const entries = Object.entries(json).map(([key, value]) => [key, renderValue(value, scope)] as const);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** Whether a template is one name, call or sum and nothing else, so that it keeps the value's type. */
export function isSoleValue(source: string): boolean {
  return soleIn(readableParts(source)) !== undefined;
}

/** The path of a template that is one name and nothing else. */
export function soleReference(source: string): string[] | undefined {
  const expression = soleIn(readableParts(source))?.expression;
  return expression?.kind === "name" ? expression.reference.path : undefined;
}

type ValuePart = Extract<TemplatePart, { kind: "value" }>;

function soleIn([first, ...rest]: TemplatePart[]): ValuePart | undefined {
  return first?.kind === "value" && rest.length === 0 ? first : undefined;
}

function renderTyped(source: string, scope: Scope): unknown {
  const parts = parsed(parseTemplate(source));
  const pieces = new Unfolding().of(parts, scope);
  const [first] = pieces;
  return soleIn(parts) && typeof first === "object" ? first.value() : written(pieces, {});
}

function written(pieces: Piece[], { encode }: RenderOptions): string {
  let text = "";
  for (const piece of pieces) {
    if (typeof piece === "string") text += piece;
    else text += encode && (pieces.length > 1 || piece.isRepeated) ? encode(piece.text()) : piece.text();
  }
  return text;
}

/** What a template that is filled in for each row of a table may spend on one, in the long run. */
const STEPS_A_ROW = 1000;

/** Works out blocks and values, within the limits. Only loops and functions count towards those. */
class Unfolding implements Loops {
  readonly turns: Turn[] = [];
  #stepsLeft: number = LIMITS.loopSteps;
  #characters = 0;
  #pieces: Piece[] = [];

  of(parts: TemplatePart[], scope: Scope): Piece[] {
    this.#stepsLeft = Math.min(LIMITS.loopSteps, this.#stepsLeft + STEPS_A_ROW);
    this.#characters = 0;
    this.#pieces = [];
    this.#unfold(parts, scope);
    return this.#pieces;
  }

  spend(steps: number): void {
    this.#stepsLeft -= steps;
    if (this.#stepsLeft < 0) throw pastLimit(`its loops take over ${LIMITS.loopSteps.toLocaleString("en")} steps`);
  }

  #count(text: string): void {
    this.#characters += text.length;
    if (this.#characters > LIMITS.madeCharacters)
      throw pastLimit(`its loops and functions write over ${LIMITS.madeCharacters.toLocaleString("en")} characters`);
  }

  #unfold(parts: TemplatePart[], scope: Scope): void {
    for (const part of parts) {
      if (part.kind === "text") {
        if (scope.loops) this.#count(part.text);
        this.#pieces.push(part.text);
        continue;
      }
      try {
        scope.loops?.spend(1);
        if (part.kind === "value") this.#pieces.push(this.#insertion(part, scope));
        else if (part.kind === "each") this.#repeat(part, scope);
        else this.#unfold(isTruthy(evaluate(part.expression, scope)) ? part.body : part.otherwise, scope);
      } catch (error) {
        throw error instanceof OperandFault ? new TemplateFailure(part.tag, error) : error;
      }
    }
  }

  #repeat({ expression, body, otherwise }: Block, scope: Scope): void {
    const operand = resultAndSource(expression, scope);
    const list = hasNoValue(operand) ? [] : operand.value;
    if (!Array.isArray(list)) throw new OperandFault(operand, `expected a list, got ${quote(valueAsText(list))}`);
    if (list.length === 0) this.#unfold(otherwise, scope);
    const turn = { list, index: 0 };
    const within = { ...scope, loops: this };
    this.turns.push(turn);
    try {
      for (; turn.index < list.length; turn.index++) {
        this.spend(1);
        this.#unfold(body, within);
      }
    } finally {
      this.turns.pop();
    }
  }

  #insertion({ expression, tag }: ValuePart, scope: Scope): Insertion {
    const reference = nameBehind(expression, scope);
    const path = reference && !reference.local ? reference.path : undefined;
    if (path && !scope.loops) return new Named(path, scope);
    // At once, since the loop moves on.
    const result = evaluate(expression, scope);
    const value = typeof result === "number" && !Number.isFinite(result) ? undefined : result;
    const text = path ? textAt(path, scope) : valueAsText(value);
    this.#count(text);
    return { name: tag, path, isRepeated: Boolean(scope.loops), value: () => value, text: () => text };
  }
}

/** A port is converted only to what is asked of it. */
class Named implements Insertion {
  readonly path: string[];
  readonly #scope: Scope;

  constructor(path: string[], scope: Scope) {
    this.path = path;
    this.#scope = scope;
  }

  get name(): string {
    return this.path.join(".");
  }

  value(): unknown {
    return lookUp(this.#scope, this.path);
  }

  text(): string {
    return textAt(this.path, this.#scope);
  }
}

function pastLimit(what: string): OperandFault {
  return new OperandFault({ value: undefined }, `${what}, the limit. Filter the rows first, or use fewer loops`);
}

function textAt(path: string[], scope: Scope): string {
  const ownText = path.length === 1 || path[0] === "previous" ? scope.textOf?.(path.join(".")) : undefined;
  return ownText ?? valueAsText(lookUp(scope, path));
}

/** `encodeURIComponent` throws on half a surrogate pair. */
export function percentEncode(text: string): string {
  return encodeURIComponent(text.replace(/\p{Surrogate}/gu, "\ufffd"));
}
