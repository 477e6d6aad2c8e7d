import type { ChartArguments, ChartData } from "../../../../shared/chart/chart-data.ts";
import { ok, type Result, refused } from "../../../../shared/result.ts";
import { wholeIssue } from "../../../../shared/table/issue-list.ts";
import { MB, type Requester } from "../../memory/index.ts";
import { inThread } from "../../threads/index.ts";
import type { Content } from "../content.ts";
import { cleanFileName } from "../named-file.ts";
import type drawChart from "./chart.thread.ts";

export interface ChartJob {
  data: ChartData;
  format: ChartArguments["format"];
}

const MIMES = { png: "image/png", svg: "image/svg+xml" };

/** The fonts and the rasterizer. */
const DRAWING_BYTES = 100 * MB;

export async function chartImage(job: ChartJob, requester: Requester = {}): Promise<Result<Content>> {
  const bytes = await inThread<typeof drawChart>("chart", job, { ...requester, bytes: DRAWING_BYTES });
  if (!bytes) return refused(wholeIssue("The chart is too large to draw. Give it fewer rows."));
  const stem = job.data.title.slice(0, 80).replace(/[/\\]/g, "-") || "chart";
  return ok({ format: "image", name: cleanFileName(`${stem}.${job.format}`), mime: MIMES[job.format], bytes });
}
