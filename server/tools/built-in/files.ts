import { z } from "zod";
import { describeIssue, type Issue } from "../../../shared/result.ts";
import { toolFileSchema } from "../../../shared/run/tool-file.ts";
import { recordReader } from "../../../shared/table/records.ts";
import { mapInSteps } from "../../../shared/table/steps.ts";
import type { Skill, ToolOutcome } from "../../kernel/index.ts";
import { contentToText, fromToolFile, type NamedBytes, readOffThread } from "../../platform/content/index.ts";
import { inTurns } from "../../platform/json/index.ts";
import { defineTool } from "../define-tool.ts";

export function filesSkill(): Skill {
  return {
    id: "files",
    description: "Read PDFs, Word documents and spreadsheets.",
    tools: [
      defineTool({
        name: "read_document",
        description: "Returns the text of a PDF, a Word document, a workbook or a text file, as { body }.",
        isPure: true,
        effect: "read",
        parameters: z.strictObject({ file: toolFileSchema.describe("The document.") }),
        call: ({ file }) => readDocument(fromToolFile(file)),
      }),
      defineTool({
        name: "read_table",
        description: "Returns the rows of an Excel, CSV or TSV file, as { columns, row_count, sheet, sheets, body }.",
        isPure: true,
        effect: "read",
        parameters: z.strictObject({
          file: toolFileSchema.describe("The spreadsheet."),
          sheet: z
            .string()
            .optional()
            .describe(
              "A sheet's name. When left out, the first visible one with data, unless others have the same columns.",
            ),
        }),
        call: ({ file, sheet }) => readTable(fromToolFile(file), sheet || undefined),
      }),
    ],
  };
}

export async function readDocument({ name, bytes }: NamedBytes): Promise<ToolOutcome> {
  const read = await readOffThread({ bytes, type: { format: "markdown" }, reading: {} });
  if (read.kind !== "content") return unreadable(name, read.kind === "unreadable" ? read.issues : []);
  const body = contentToText(read.content) ?? "";
  return { status: "ok", value: { title: name, notes: read.notes, body } };
}

async function readTable({ name, bytes }: NamedBytes, sheet: string | undefined): Promise<ToolOutcome> {
  const read = await readOffThread({ bytes, type: { format: "csv" }, reading: { sheet } });
  if (read.kind !== "table") return unreadable(name, read.kind === "unreadable" ? read.issues : []);
  const { table, source, issues } = read.found;
  const { sheet: found, sheets } = source.kind === "workbook" ? source : { sheet: null, sheets: [] };
  if (issues.length > 0) return unreadable(name, issues);
  const body = await inTurns(mapInSteps(table.rows, recordReader(table.columns)));
  return { status: "ok", value: { columns: table.columns, row_count: body.length, sheet: found, sheets, body } };
}

function unreadable(name: string, issues: Issue[]): ToolOutcome {
  const reasons = issues.map(describeIssue).join(" ");
  return { status: "failed", message: `“${name}” could not be read. ${reasons}` };
}
