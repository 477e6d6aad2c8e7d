import { z } from "zod";
import type { Format } from "../../app/data-type.ts";
import type { Stage } from "../../app/stage.ts";
import { chartSettings } from "../../chart/chart-settings.ts";
import { compute } from "../../table/operations/compute.ts";
import { dedupe } from "../../table/operations/dedupe.ts";
import { filter } from "../../table/operations/filter.ts";
import { flag } from "../../table/operations/flag.ts";
import { group } from "../../table/operations/group.ts";
import { join } from "../../table/operations/join.ts";
import type { Operation, Settings } from "../../table/operations/operation.ts";
import { pick } from "../../table/operations/pick.ts";
import { sort } from "../../table/operations/sort.ts";

/**
 * A tool that is a pure function of a stage's ports. In a tool stage it works on them where they are, so nothing is
 * journaled, and its result's type follows from theirs.
 */
export interface DataTool {
  name:
    | `table_${"filter" | "dedupe" | "sort" | "pick" | "compute" | "join" | "group" | "flag"}`
    | "chart"
    | "write_text";
  skill: "table" | "chart" | "text";
  label: string;
  purpose: string;
  /** The arguments that name its tables. */
  tables: readonly ("table" | "with")[];
  produces: { id: string; format: Format };
  settings: Settings<unknown>;
  /** Present when it makes a table. */
  operation?: Operation<unknown>;
}

const textSchema = z.strictObject({ text: z.string().default("").describe("Markdown.") });

export const textSettings: Settings<z.output<typeof textSchema>> = {
  arguments: textSchema,
  gap: ({ text }) => (text.trim() ? undefined : "a text"),
  summary: ({ text }) => text,
};

function tableTool(
  name: DataTool["name"],
  label: string,
  purpose: string,
  operation: Operation<unknown>,
  id = "rows",
): DataTool {
  const tables = operation === join ? (["table", "with"] as const) : (["table"] as const);
  return {
    name,
    skill: "table",
    label,
    purpose,
    tables,
    produces: { id, format: "csv" },
    settings: operation,
    operation,
  };
}

export const DATA_TOOLS: readonly DataTool[] = [
  tableTool("table_filter", "Filter rows", "Keeps the rows that meet a condition", filter),
  tableTool("table_dedupe", "Remove duplicates", "Keeps one of each set of like rows", dedupe),
  tableTool("table_sort", "Sort rows", "Puts rows in order", sort),
  tableTool("table_pick", "Pick columns", "Keeps, orders and renames columns", pick),
  tableTool("table_compute", "Add a column", "Works out a value for each row", compute),
  tableTool("table_join", "Join tables", "Adds columns from a second table", join),
  tableTool("table_group", "Group and count", "Counts, sums or averages by group", group, "groups"),
  tableTool("table_flag", "Flag rows", "Marks the rows that need a look", flag),
  {
    name: "chart",
    skill: "chart",
    label: "Chart",
    purpose: "Draws bars, lines or a pie",
    tables: ["table"],
    produces: { id: "chart", format: "image" },
    settings: chartSettings,
  },
  {
    name: "write_text",
    skill: "text",
    label: "Text",
    purpose: "Fills in a text, with no model",
    tables: [],
    produces: { id: "text", format: "markdown" },
    settings: textSettings,
  },
];

export function findDataTool(name: string | undefined): DataTool | undefined {
  return DATA_TOOLS.find((tool) => tool.name === name);
}

export function dataToolOf(stage: Stage): DataTool | undefined {
  return stage.stage_type === "tool" ? findDataTool(stage.tool) : undefined;
}
