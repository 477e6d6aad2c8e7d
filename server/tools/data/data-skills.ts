import { z } from "zod";
import { propertiesOf } from "../../../shared/app/fit.ts";
import type { Json } from "../../../shared/json.ts";
import { isConversion } from "../../../shared/kinds/tool/conversions/conversion-tools.ts";
import { DATA_TOOLS, type DataTool } from "../../../shared/kinds/tool/data-tools.ts";
import { describeIssue, type Issue } from "../../../shared/result.ts";
import { fileParameter, type ToolFile, toolFileSchema } from "../../../shared/run/tool-file.ts";
import type { TypedTable } from "../../../shared/table/operations/typed-table.ts";
import { tableToRecords } from "../../../shared/table/records.ts";
import type { Skill, Tool, ToolCall, ToolOutcome } from "../../kernel/index.ts";
import { type Content, contentFromToolFile, encodeContent, toToolFile } from "../../platform/content/index.ts";
import { defineTool } from "../define-tool.ts";
import { applyConversion } from "./apply-conversion.ts";
import { applyDataTool } from "./apply-data-tool.ts";

const ROWS_SHOWN = 50;

const SKILLS: Record<DataTool["skill"], { description: string; note: string }> = {
  table: {
    description:
      "Filter, sort, split, append, join, group, pivot and flag the rows of a table, with exact sums, or keep those that no earlier run had.",
    note: `A tool stage has one csv artifact, whose columns are worked out. Other callers get { row_count, first_rows, file }.`,
  },
  chart: {
    description: "Draw a bar, line or pie chart from a table.",
    note: "A tool stage has one image artifact. An agent shows the file in Markdown as ![what it shows](HANDLE).",
  },
  text: {
    description: "Fill in a Markdown text with values, tables and pictures.",
    note: "A tool stage has one markdown artifact; {{port}} shows a table or a picture. So does ![…](file:PORT) a picture.",
  },
  "convert-data": {
    description: "Make a table of a JSON list or of a web page, JSON of XML, and an object of named values.",
    note: "A tool stage has one artifact, csv for a table and else json. Other callers get { row_count, first_rows, file } or { value }.",
  },
};

const TABLES = {
  table: "The table. A tool stage may leave it out, for its first csv port.",
  with: "The second table. A tool stage may leave it out, for its next csv port.",
};

const MORE = {
  type: "array",
  items: fileParameter("A table."),
  description: "Further tables. A tool stage leaves it out, and takes all its csv ports.",
};

/** The data tools as agents and scripts call them, on files. A tool stage runs them on its ports instead. */
export function dataSkills(): Skill[] {
  return Object.entries(SKILLS).map(([id, { description }]) => ({
    id,
    description,
    tools: DATA_TOOLS.filter(({ skill }) => skill === id).map(toTool),
  }));
}

function toTool(tool: DataTool): Tool {
  const own = propertiesOf(z.toJSONSchema(tool.settings.arguments, { io: "input" }));
  const tables = tool.tables.map((key) => [key, fileParameter(TABLES[key])]);
  const properties = Object.fromEntries([...tables, ...(tool.takesAll ? [["more", MORE]] : []), ...own]);
  return defineTool({
    name: tool.name,
    description: `${tool.purpose}. ${SKILLS[tool.skill].note}`,
    parameters: { type: "object", properties, required: [...tool.tables], additionalProperties: false },
    effect: "read",
    isPure: true,
    onlyAsStage: tool.remembers,
    onlyInRuns: tool.remembers,
    call: (_, made) => callOnFiles(tool, made),
  });
}

async function callOnFiles(tool: DataTool, call: ToolCall): Promise<ToolOutcome> {
  if (tool.remembers)
    return {
      status: "failed",
      message: `${tool.name} remembers rows for its stage, so only a tool stage can call it.`,
    };
  const requester = { owner: call.principal.userId ?? undefined, signal: call.signal, untimed: call.untimed };
  if (isConversion(tool)) {
    const asGiven = (value: Json): Json => value;
    const type = { format: tool.produces.format };
    const made = await applyConversion(tool, {
      args: call.arguments,
      fill: asGiven,
      document: asGiven,
      type,
      requester,
    });
    return made.ok ? { status: "ok", value: resultOf(made.value.content, tool) } : failure(made.issues);
  }
  const { table: _table, with: _with, more, ...args } = call.arguments;
  const files = [...tool.tables.map((key) => call.arguments[key]), ...(Array.isArray(more) ? more : [])];
  const tables: TypedTable[] = [];
  for (const file of toolFileSchema.array().parse(files)) {
    const read = await contentFromToolFile(file, { format: "csv" }, requester);
    if (!read.ok) return failure(read.issues);
    if (read.value.format === "csv") tables.push({ ...read.value.table, name: file.name });
  }
  const portFile = (id: string): ToolFile | undefined => new Map(Object.entries(call.ports())).get(id);
  const made = await applyDataTool(tool, { args, tables, scope: { values: {} }, portFile, requester });
  return made.ok ? { status: "ok", value: resultOf(made.value, tool) } : failure(made.issues);
}

function resultOf(content: Content, { produces }: DataTool): Json {
  if (content.format === "json") return { value: content.value };
  const file = toToolFile(encodeContent(content, produces.id));
  if (content.format !== "csv") return { file };
  const { columns, rows } = content.table;
  return { row_count: rows.length, first_rows: tableToRecords({ columns, rows: rows.slice(0, ROWS_SHOWN) }), file };
}

function failure(issues: Issue[]): ToolOutcome {
  return { status: "failed", message: issues.map(describeIssue).join(" ") };
}
