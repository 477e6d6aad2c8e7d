import { type AST, parseWithoutProcessing } from "@handlebars/parser";
import { LIMITS } from "../limits.ts";
import { ok, type Result } from "../result.ts";
import type { Reference } from "./syntax.ts";
import { attemptParse, SyntaxProblem } from "./syntax.ts";

export type TemplatePart =
  | { kind: "text"; text: string }
  | { kind: "value"; reference: Reference }
  | { kind: "if"; reference: Reference; whenTrue: TemplatePart[]; whenFalse: TemplatePart[] };

const LITERAL_HINT = "To write two braces as text, put a backslash before them: \\{{.";
const UNREADABLE = `Every {{ needs a name and then }}, and every {{#if name}} needs its {{/if}}. ${LITERAL_HINT}`;

export function parseTemplate(source: string): Result<TemplatePart[]> {
  if (!source.includes("{{")) return ok(source ? [{ kind: "text", text: source }] : []);
  return attemptParse(() => {
    const most = LIMITS.templateCharacters;
    if (source.length > most)
      throw new SyntaxProblem(`A template holds up to ${most} characters. Pass long text in a file.`);
    return readProgram(parseWithoutProcessing(mask(source)), source, 0);
  }, UNREADABLE);
}

/**
 * Hides what trips the Handlebars lexer in ordinary text: a NUL, the brace that closes JSON in `{"n": {{n}}}`, and
 * a name that begins with "else". The result is one line as long as the source, so a column is an offset into it.
 */
function mask(source: string): string {
  return source
    .replace(/[\0\r\n]/g, " ")
    .replace(/(?<!\{)(\{\{[^{}]*\}\})\}/g, "$1 ")
    .replace(/(\{\{\s*)e(?=lse\w)/g, "$1E");
}

interface Nodes {
  ContentStatement: AST.ContentStatement;
  MustacheStatement: AST.MustacheStatement;
  BlockStatement: AST.BlockStatement;
  PathExpression: AST.PathExpression;
}

function is<T extends keyof Nodes>(node: AST.Node | undefined, type: T): node is Nodes[T] {
  return node?.type === type;
}

function readProgram(program: AST.Program | undefined, source: string, depth: number): TemplatePart[] {
  if (depth > LIMITS.definitionDepth) throw new SyntaxProblem("Its {{#if}} blocks are nested too deeply.");
  return (program?.body ?? []).map((statement) => readStatement(statement, source, depth));
}

function readStatement(node: AST.Statement, source: string, depth: number): TemplatePart {
  const start = node.loc.start.column;
  if (is(node, "ContentStatement")) return { kind: "text", text: source.slice(start, start + node.value.length) };
  if (is(node, "MustacheStatement") && node.params.length === 0 && !node.hash && !trims(node.strip)) {
    return { kind: "value", reference: readReference(node.path, node, source) };
  }
  if (is(node, "BlockStatement") && isPlainIf(node)) {
    return {
      kind: "if",
      reference: readReference(node.params[0], node, source),
      whenTrue: readProgram(node.program, source, depth + 1),
      whenFalse: readProgram(node.inverse, source, depth + 1),
    };
  }
  throw unsupported(node, source);
}

function isPlainIf(block: AST.BlockStatement): boolean {
  const trimsSpace = [block.openStrip, block.inverseStrip, block.closeStrip].some(trims);
  return block.path.original === "if" && block.params.length === 1 && !block.hash && !trimsSpace;
}

function trims(strip: AST.StripFlags | undefined): boolean {
  return Boolean(strip?.open || strip?.close);
}

const SEGMENT = /\[((?:\\.|[^\]])*)\]|[^.\s]+/gs;

/** The names are read from the source, since the parser saw them masked. */
function readReference(node: AST.Node | undefined, tag: AST.Node, source: string): Reference {
  if (!is(node, "PathExpression") || node.data || node.depth > 0 || node.parts.length === 0)
    throw unsupported(tag, source);
  const [start, end] = [node.loc.start.column, node.loc.end.column];
  const segments = [...source.slice(start, end).matchAll(SEGMENT)];
  return { path: segments.map(([plain, bracketed]) => bracketed?.replace(/\\([\\\]])/g, "$1") ?? plain), start, end };
}

function unsupported(tag: AST.Node, source: string): SyntaxProblem {
  const start = tag.loc.start.column;
  const written = source.slice(start, source.indexOf("}}", start) + 2);
  return new SyntaxProblem(
    `${written} is not supported. Use {{name}}, {{item.[Two Words]}} or {{#if name}} … {{else}} … {{/if}}. ${LITERAL_HINT}`,
  );
}
