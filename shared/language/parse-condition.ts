import jsep from "jsep";
import { didYouMean, nearestName } from "../app/nearest-name.ts";
import { parseJsonText } from "../json.ts";
import { LIMITS } from "../limits.ts";
import type { Result } from "../result.ts";
import { FUNCTIONS } from "./functions/registry.ts";
import { type LanguageFunction, signatureOf } from "./functions/signature.ts";
import { OPERATORS, OperandFault } from "./operators.ts";
import type { Reference } from "./syntax.ts";
import { attemptParse, SyntaxProblem } from "./syntax.ts";

export type Condition =
  | { kind: "literal"; value: unknown; start: number; end: number }
  | { kind: "name"; reference: Reference }
  | { kind: "unary"; operator: "!" | "-"; operand: Condition }
  | { kind: "binary"; operator: BinaryOperator; left: Condition; right: Condition }
  | Call;

export interface Call {
  kind: "call";
  function: LanguageFunction;
  operands: Condition[];
  /** What is taken from its result, as in `split(email, "@")[1]`. */
  members: string[];
}

type BinaryOperator = keyof typeof OPERATORS | "&&" | "||";

function isBinary(operator: string): operator is BinaryOperator {
  return operator === "&&" || operator === "||" || Object.hasOwn(OPERATORS, operator);
}

/** jsep would round it. */
const LONG_NUMBER = /^[1-9]\d{15,}$/;

const EXAMPLE = 'Write it like score >= 7 && tone != "sales"';

export function parseCondition(source: string): Result<Condition> {
  const hint = source.includes("{{") ? ", with no braces around names" : ", with == to compare and text in quotes";
  return attemptParse(() => parseExpression(source), `${EXAMPLE}${hint}.`);
}

/** Where an expression stands in a template, which has names of its own: `this`, and those that begin with `@`. */
interface InTemplate {
  start: number;
  bind(reference: Reference): Reference;
}

/** Throws a `SyntaxProblem` where it has advice, and otherwise whatever jsep does. */
export function parseExpression(source: string, template?: InTemplate): Condition {
  const most = LIMITS.conditionCharacters;
  if (source.length > most)
    throw new SyntaxProblem(`${template ? "A tag" : "A condition"} holds up to ${most} characters.`);
  const text = template ? mask(source).replace(QUOTED_OR_OWN, maskOwn) : mask(source);
  const unquoted = text.replace(QUOTED_OR_BRACKETED, "");
  if (!/["']/.test(unquoted) && unquoted.split("(").length > unquoted.split(")").length)
    throw new SyntaxProblem("A ( is still open. Close it with ).");
  return read(jsep(text), { source, text, offset: 0, template });
}

const QUOTED_OR_OWN = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|(@|\bthis\b)/gs;

function maskOwn(match: string, own: string | undefined): string {
  return own ? "_".repeat(own.length) : match;
}

const QUOTED_OR_BRACKETED = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\.\[[^\]]*\]/gs;

/** Lets a condition write `item.[Order No]` as a template does: jsep sees a plain name of the same length. */
function mask(source: string): string {
  return source.replace(QUOTED_OR_BRACKETED, (match) =>
    match.startsWith(".") ? ".".padEnd(match.length, "_") : match,
  );
}

/** jsep gives no positions. Its tree is read in the order written, so each word is the next match in the text. */
interface Cursor {
  source: string;
  text: string;
  offset: number;
  template?: InTemplate;
}

function pass(cursor: Cursor, word: string): string {
  cursor.offset = cursor.text.indexOf(word, cursor.offset) + word.length;
  return cursor.source.slice(cursor.offset - word.length, cursor.offset);
}

function is<T extends jsep.ExpressionType>(
  node: jsep.Expression,
  type: T,
): node is Extract<jsep.CoreExpression, { type: T }> {
  return node.type === type;
}

function read(node: jsep.Expression, cursor: Cursor): Condition {
  if (is(node, "Literal")) {
    pass(cursor, node.raw);
    const value = LONG_NUMBER.test(node.raw) ? parseJsonText(node.raw) : node.value;
    const end = cursor.offset + (cursor.template?.start ?? 0);
    return { kind: "literal", value, start: end - node.raw.length, end };
  }
  if (is(node, "UnaryExpression") && (node.operator === "!" || node.operator === "-")) {
    return { kind: "unary", operator: node.operator, operand: read(node.argument, cursor) };
  }
  if (is(node, "BinaryExpression")) {
    const operator = node.operator.replace(/^([=!]=)=$/, "$1");
    if (!isBinary(operator)) throw new SyntaxProblem(`${node.operator} is not supported. ${EXAMPLE}.`);
    return { kind: "binary", operator, left: read(node.left, cursor), right: read(node.right, cursor) };
  }
  if (is(node, "CallExpression")) {
    return is(node.callee, "Identifier") ? readCall(node.callee.name, node, cursor) : readIncludes(node, cursor);
  }
  if (is(node, "MemberExpression") && isOfCall(node)) return readMember(node, cursor);
  const { path, start, end } = readName(node, cursor);
  const { template } = cursor;
  const reference = template?.bind({ path, start: start + template.start, end: end + template.start });
  return { kind: "name", reference: reference ?? { path, start, end } };
}

function isOfCall({ object }: jsep.MemberExpression): boolean {
  return is(object, "MemberExpression") ? isOfCall(object) : is(object, "CallExpression");
}

function readMember(node: jsep.MemberExpression, cursor: Cursor): Condition {
  const call = read(node.object, cursor);
  const member = readKey(node, cursor);
  const returns = call.kind === "call" ? call.function.returns : undefined;
  const fits =
    member === "length" ? returns === "list" || returns === "text" : returns === "list" && /^\d+$/.test(member);
  if (call.kind !== "call" || !fits) {
    throw new SyntaxProblem(`That result has no \`${member}\`. A list has [0], [1]… and a list or a text has .length.`);
  }
  return { ...call, members: [...call.members, member] };
}

function readCall(word: string, node: jsep.CallExpression, cursor: Cursor): Call {
  const name = pass(cursor, word);
  const called = FUNCTIONS.get(name);
  if (!called) {
    const hint = didYouMean(nearestName(name, FUNCTIONS.keys())) || ` There are: ${[...FUNCTIONS.keys()].join(", ")}.`;
    throw new SyntaxProblem(`There is no function \`${name}\`.${hint}`);
  }
  const { parameters, optional = 0, example } = called;
  const count = node.arguments.length;
  if (count > parameters.length || count < parameters.length - optional) {
    const given = `${count} ${count === 1 ? "argument" : "arguments"}`;
    throw new SyntaxProblem(`\`${signatureOf(called)}\` does not take ${given}. Write it like ${example}.`);
  }
  const operands = node.arguments.map((argument) => read(argument, cursor));
  for (const [at, operand] of operands.entries()) {
    try {
      if (operand.kind === "literal") parameters[at]?.read({ value: operand.value });
    } catch (error) {
      if (!(error instanceof OperandFault)) throw error;
      throw new SyntaxProblem(`The \`${parameters[at]?.name}\` of \`${name}\` is wrong: ${error.message}.`);
    }
  }
  return { kind: "call", function: called, operands, members: [] };
}

function readIncludes({ callee, arguments: [part, ...rest] }: jsep.CallExpression, cursor: Cursor): Condition {
  if (!is(callee, "MemberExpression") || callee.property.name !== "includes" || !part || rest.length > 0) {
    throw new SyntaxProblem('A function comes before its value, as in trim(name) or contains(topics, "pricing").');
  }
  const whole = read(callee.object, cursor);
  pass(cursor, "includes");
  return { kind: "binary", operator: "includes", left: whole, right: read(part, cursor) };
}

function readName(node: jsep.Expression, cursor: Cursor): Reference {
  if (is(node, "Identifier")) {
    const name = pass(cursor, node.name);
    return { path: [name], start: cursor.offset - node.name.length, end: cursor.offset };
  }
  if (!is(node, "MemberExpression")) throw new Error(`Unexpected ${node.type}`);
  const owner = readName(node.object, cursor);
  if (cursor.text.slice(owner.end).trimStart().startsWith(")")) throw new Error("Parentheses inside a name");
  return { path: [...owner.path, readKey(node, cursor)], start: owner.start, end: cursor.offset };
}

function readKey({ computed, property }: jsep.MemberExpression, cursor: Cursor): string {
  if (!computed && is(property, "Identifier")) return pass(cursor, property.name).replace(/^\[(.*)\]$/s, "$1");
  if (!is(property, "Literal")) throw new SyntaxProblem('Put the name in brackets in quotes, as in item["Order No"].');
  pass(cursor, property.raw);
  pass(cursor, "]");
  return String(property.value);
}
