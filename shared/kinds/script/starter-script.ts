import type { Column, DataType } from "../../app/data-type.ts";
import type { AppDefinition } from "../../app/definition.ts";
import { fit } from "../../app/fit.ts";
import { isBatched } from "../../app/loop-items.ts";
import { portType } from "../../app/port-types.ts";
import type { ArtifactDef, ScriptLanguage, StageOf } from "../../app/stage.ts";
import { isRecord, type Json, type JsonObject } from "../../json.ts";

const BLANK_PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>';

interface Source {
  /** The expression that reads it. */
  code: string;
  type: DataType;
  /** It is the one row or element that a `for_each` stage is working on. */
  isItem: boolean;
  isOptional: boolean;
}

/** Code that runs as it is: it lists what the stage takes, and returns a valid value for each artifact. */
export function starterScript(definition: AppDefinition, stage: StageOf<"script">): string {
  const syntax = SCRIPT_SYNTAX[stage.script_lang];
  const sources = stage.artifact_inputs.flatMap((port): Source[] => {
    const type = portType(definition, port);
    if (!type) return [];
    const isOptional = port.optional === true;
    if (stage.for_each?.over !== port.id) return [{ code: syntax.port(port.id), type, isItem: false, isOptional }];
    const isItem = !type.multiple && !isBatched(stage.for_each);
    return [{ code: "ctx.item", type: { ...type, multiple: false }, isItem, isOptional }];
  });
  const present = sources.filter(({ type, isOptional }) => !isOptional && !type.multiple);
  return syntax.program(
    ["ctx.input holds the form's answers.", ...sources.map(describe)],
    stage.artifact_defs.map((artifact) => [artifact.id, valueFor(artifact, present, stage, syntax)]),
  );
}

export function hasStarterScript(definition: AppDefinition, stage: StageOf<"script">): boolean {
  return stage.script_code === starterScript(definition, stage);
}

function describe({ code, type: { format, columns = [], multiple }, isItem, isOptional }: Source): string {
  const names = columns.length > 0 ? ` with ${columns.map(({ name }) => name).join(", ")}` : "";
  const file = "a file, with name, mime and bytes";
  const shapes = { csv: `${isItem ? "one row" : "a list of rows"}${names}`, json: "parsed JSON", image: file, file };
  const shape = format === "markdown" || format === "html" || format === "code" ? "text" : shapes[format];
  // A line break in a column's name would end the comment.
  return `${code} is ${multiple ? "a list with an entry for each file: " : ""}${shape}${isOptional ? ", and may be absent" : ""}.`.replace(
    /\s+/g,
    " ",
  );
}

function valueFor(artifact: ArtifactDef, sources: Source[], stage: StageOf<"script">, syntax: ScriptSyntax): string {
  const alike = sources.filter(({ type }) => type.format === artifact.format);
  const fitting = alike.find(
    ({ type, isItem }) => !isItem && fit(type, artifact).length === 0 && isDeclared(type, artifact),
  );
  if (fitting) return fitting.code;
  switch (artifact.format) {
    case "csv":
      return tableFor(artifact.columns ?? [], alike[0], syntax);
    case "json": {
      const { schema } = artifact;
      const ofOneItem = stage.for_each && schema?.type === "array" ? schema.items : schema;
      return syntax.literal(sampleOf(isRecord(ofOneItem) ? ofOneItem : {}));
    }
    case "html":
      return syntax.literal("<p>Hello</p>");
    case "markdown":
    case "code": {
      const table = sources.find(({ type, isItem }) => type.format === "csv" && !isItem);
      return table ? syntax.rowCount(table.code) : syntax.literal("Hello");
    }
    case "image":
      return syntax.file(`${artifact.id}.svg`, "image/svg+xml", BLANK_PICTURE);
    case "file":
      return syntax.file(`${artifact.id}.txt`, "text/plain", "Hello");
  }
}

/** A source that declares nothing fits any port, but may not hold what the artifact promises. */
function isDeclared(source: DataType, artifact: DataType): boolean {
  return (!artifact.columns?.length || Boolean(source.columns?.length)) && (!artifact.schema || Boolean(source.schema));
}

function tableFor(columns: Column[], source: Source | undefined, syntax: ScriptSyntax): string {
  const given = source?.type.columns;
  const lacking = columns.filter(
    (column) => !given?.length || fit({ format: "csv", columns: given }, { columns: [column] }).length > 0,
  );
  const blanks = lacking.map(({ name, type = "string" }): [string, Json] => [name, type === "string" ? "" : null]);
  if (!source) return syntax.literal([Object.fromEntries(blanks.length > 0 ? blanks : [["text", "Hello"]])]);
  const rows = source.isItem ? `[${source.code}]` : source.code;
  return blanks.length > 0 ? syntax.extendRows(rows, blanks) : rows;
}

/** How one language writes each piece of a starter script. Arguments called `rows` are code, not data. */
interface ScriptSyntax {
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

const SCRIPT_SYNTAX: Record<ScriptLanguage, ScriptSyntax> = {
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

/** The plainest value of a JSON Schema's type, with its required properties. */
function sampleOf(schema: JsonObject): Json {
  if (schema.const !== undefined) return schema.const;
  if (Array.isArray(schema.enum)) return schema.enum[0] ?? null;
  switch (Array.isArray(schema.type) ? schema.type[0] : schema.type) {
    case "string":
      return "";
    case "number":
    case "integer":
      return typeof schema.minimum === "number" ? schema.minimum : 0;
    case "boolean":
      return false;
    case "null":
      return null;
    case "array":
      return [];
    default:
      return sampleObject(schema);
  }
}

function sampleObject({ properties, required }: JsonObject): JsonObject {
  const names = Array.isArray(required) ? required.map(String) : [];
  const schemas = new Map(isRecord(properties) ? Object.entries(properties) : []);
  return Object.fromEntries(
    names.map((name) => {
      const schema = schemas.get(name);
      return [name, isRecord(schema) ? sampleOf(schema) : null];
    }),
  );
}
