import jsep from "jsep";
import { parseJsonText } from "../json.ts";
import { LIMITS } from "../limits.ts";
import type { Result } from "../result.ts";
import { OPERATORS } from "./operators.ts";
import type { Reference } from "./syntax.ts";
import { attemptParse, SyntaxProblem } from "./syntax.ts";

export type Condition =
  | { kind: "literal"; value: unknown; start: number; end: number }
  | { kind: "name"; reference: Reference }
  | { kind: "unary"; operator: "!" | "-"; operand: Condition }
  | { kind: "binary"; operator: BinaryOperator; left: Condition; right: Condition };

type BinaryOperator = keyof typeof OPERATORS | "&&" | "||";

function isBinary(operator: string): operator is BinaryOperator {
  return operator === "&&" || operator === "||" || Object.hasOwn(OPERATORS, operator);
}

/** jsep would round it. */
const LONG_NUMBER = /^[1-9]\d{15,}$/;

const EXAMPLE = 'Write it like score >= 7 && tone != "sales"';

export function parseCondition(source: string): Result<Condition> {
  const hint = source.includes("{{") ? ", with no braces around names" : ", with == to compare and text in quotes";
  return attemptParse(() => {
    const most = LIMITS.conditionCharacters;
    if (source.length > most) throw new SyntaxProblem(`A condition holds up to ${most} characters.`);
    const text = mask(source);
    return read(jsep(text), { source, text, offset: 0 });
  }, `${EXAMPLE}${hint}.`);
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
    return { kind: "literal", value, start: cursor.offset - node.raw.length, end: cursor.offset };
  }
  if (is(node, "UnaryExpression") && (node.operator === "!" || node.operator === "-")) {
    return { kind: "unary", operator: node.operator, operand: read(node.argument, cursor) };
  }
  if (is(node, "BinaryExpression")) {
    const operator = node.operator.replace(/^([=!]=)=$/, "$1");
    if (!isBinary(operator)) throw new SyntaxProblem(`${node.operator} is not supported. ${EXAMPLE}.`);
    return { kind: "binary", operator, left: read(node.left, cursor), right: read(node.right, cursor) };
  }
  if (is(node, "CallExpression")) return readIncludes(node, cursor);
  return { kind: "name", reference: readName(node, cursor) };
}

function readIncludes({ callee, arguments: [part, ...rest] }: jsep.CallExpression, cursor: Cursor): Condition {
  if (!is(callee, "MemberExpression") || callee.property.name !== "includes" || !part || rest.length > 0) {
    throw new SyntaxProblem('The only function in a condition is includes, as in topics.includes("pricing").');
  }
  const whole = read(callee.object, cursor);
  pass(cursor, "includes");
  return { kind: "binary", operator: "includes", left: whole, right: read(part, cursor) };
}

function readName(node: jsep.Expression, cursor: Cursor): Reference {
  if (is(node, "Identifier")) {
    pass(cursor, node.name);
    return { path: [node.name], start: cursor.offset - node.name.length, end: cursor.offset };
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
