import type { ScriptLanguage } from "../../app/stage.ts";
import { isRecord, type Json } from "../../json.ts";

/** How one language writes each piece of a starter script. Arguments called `rows` are code, not data. */
export interface ScriptSyntax {
  port(id: string): string;
  literal(value: Json): string;
  rowCount(rows: string): string;
  extendRows(rows: string, cells: [string, Json][]): string;
  /** `text` is ASCII. */
  file(name: string, mime: string, text: string): string;
  program(comments: string[], results: [id: string, code: string][]): string;
}

const quote = JSON.stringify;

function literalWith(word: (value: boolean | null) => string): (value: Json) => string {
  const write = (value: Json): string => {
    if (value === null || typeof value === "boolean") return word(value);
    if (Array.isArray(value)) return `[${value.map(write).join(", ")}]`;
    return isRecord(value) ? `{${pairs(Object.entries(value), write)}}` : quote(value);
  };
  return write;
}

function pairs(entries: [string, Json][], write: (value: Json) => string): string {
  return entries.map(([key, value]) => `${quote(key)}: ${write(value)}`).join(", ");
}

const nodeLiteral = literalWith(String);
const pythonLiteral = literalWith((value) => (value === null ? "None" : value ? "True" : "False"));

export const SCRIPT_SYNTAX: Record<ScriptLanguage, ScriptSyntax> = {
  node: {
    port: (id) => `ctx.artifacts.${id}`,
    literal: nodeLiteral,
    rowCount: (rows) => `${rows}.length + " rows"`,
    extendRows: (rows, cells) => `${rows}.map((row) => ({ ...row, ${pairs(cells, nodeLiteral)} }))`,
    file: (name, mime, text) =>
      `{ name: ${quote(name)}, mime: ${quote(mime)}, bytes: Uint8Array.from(${quote(text)}, (c) => c.charCodeAt(0)) }`,
    program: (comments, results) =>
      lines(
        "export default async function (ctx) {",
        ...comments.map((comment) => `  // ${comment}`),
        "  return {",
        ...results.map(([id, code]) => `    ${id}: ${code},`),
        "  };",
        "}",
      ),
  },
  python: {
    port: (id) => `ctx.artifacts[${quote(id)}]`,
    literal: pythonLiteral,
    rowCount: (rows) => `str(len(${rows})) + " rows"`,
    extendRows: (rows, cells) => `[{**row, ${pairs(cells, pythonLiteral)}} for row in ${rows}]`,
    file: (name, mime, text) => `{"name": ${quote(name)}, "mime": ${quote(mime)}, "bytes": b${quote(text)}}`,
    program: (comments, results) =>
      lines(
        "def main(ctx):",
        ...comments.map((comment) => `    # ${comment}`),
        "    return {",
        ...results.map(([id, code]) => `        ${quote(id)}: ${code},`),
        "    }",
      ),
  },
};

function lines(...written: string[]): string {
  return `${written.join("\n")}\n`;
}
