import type { Column, DataType } from "../../app/data-type.ts";
import type { AppDefinition } from "../../app/definition.ts";
import { fit } from "../../app/fit.ts";
import { isBatched } from "../../app/loop-items.ts";
import { portType } from "../../app/port-types.ts";
import type { StageOf } from "../../app/stage.ts";
import type { ArtifactDef } from "../../app/stage-base.ts";
import { isRecord, type Json } from "../../json.ts";
import { sampleOf } from "./schema-sample.ts";
import { SCRIPT_SYNTAX, type ScriptSyntax } from "./script-syntax.ts";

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
