import type { ChartData } from "../../../../shared/chart/chart-data.ts";
import type { ChartArguments } from "../../../../shared/chart/chart-settings.ts";
import { ok, type Result, refused } from "../../../../shared/result.ts";
import { wholeIssue } from "../../../../shared/table/issue-list.ts";
import { inThread } from "../../threads/in-thread.ts";
import type { Content } from "../content.ts";
import { cleanFileName } from "../file-label.ts";

export interface ChartJob {
  data: ChartData;
  format: ChartArguments["format"];
}

const MIMES = { png: "image/png", svg: "image/svg+xml" };

/** In a thread of its own, which takes the fonts and the rasterizer with it when it ends. */
export async function chartImage(job: ChartJob): Promise<Result<Content>> {
  const bytes = await inThread<Uint8Array>("chart/chart-worker.js", job);
  if (!bytes) return refused(wholeIssue("The chart is too large to draw. Give it fewer rows."));
  const stem = job.data.title.slice(0, 80).replace(/[/\\]/g, "-") || "chart";
  return ok({ format: "image", name: cleanFileName(`${stem}.${job.format}`), mime: MIMES[job.format], bytes });
}
