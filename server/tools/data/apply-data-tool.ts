import { chartData } from "../../../shared/chart/chart-data.ts";
import { chartSettings } from "../../../shared/chart/chart-settings.ts";
import type { JsonObject } from "../../../shared/json.ts";
import { type DataTool, textSettings } from "../../../shared/kinds/tool/data-tools.ts";
import type { Scope } from "../../../shared/language/scope.ts";
import { ok, type Result, refused } from "../../../shared/result.ts";
import type { ToolFile } from "../../../shared/run/tool-file.ts";
import { wholeIssue } from "../../../shared/table/issue-list.ts";
import { TableFault, type TypedTable } from "../../../shared/table/operations/typed-table.ts";
import { type Content, chartImage, embedPictures } from "../../platform/content/index.ts";
import { inTurns } from "../../platform/json/index.ts";

interface DataCall {
  /** Without those that name tables. Only the templates that are about a row are still to be filled in. */
  args: JsonObject;
  tables: TypedTable[];
  scope: Scope;
  portFile(id: string): ToolFile | undefined;
}

/** The one way that a data tool runs on the server, for a tool stage, an agent or a script. */
export async function applyDataTool(tool: DataTool, call: DataCall): Promise<Result<Content>> {
  try {
    return await apply(tool, call);
  } catch (error) {
    if (error instanceof TableFault) return refused(wholeIssue(error.message));
    throw error;
  }
}

async function apply({ name, settings, operation }: DataTool, call: DataCall): Promise<Result<Content>> {
  const [table, other] = call.tables;
  if (!table) {
    const { text } = textSettings.arguments.parse(call.args);
    return embedPictures(text, (handle) => call.portFile(handle.replace("file:", "")));
  }
  const args = settings.arguments.parse(call.args);
  const gap = settings.gap(args);
  if (gap) throw new TableFault(`${name} needs ${gap}.`);
  if (operation) {
    return ok({ format: "csv", table: await inTurns(operation.run(args, table, { other, scope: call.scope })) });
  }
  const chart = chartSettings.arguments.parse(call.args);
  return chartImage({ data: chartData(chart, table), format: chart.format });
}
