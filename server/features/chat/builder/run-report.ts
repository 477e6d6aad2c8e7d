import { stringifyJson } from "../../../../shared/json.ts";
import { markAsData } from "../../../agent/index.ts";
import {
  type ArtifactRow,
  findArtifacts,
  lastEvents,
  loadStages,
  type RunRow,
  readContent,
} from "../../../kernel/index.ts";
import { contentToText } from "../../../platform/content/index.ts";
import type { Db } from "../../../platform/db/index.ts";
import type { Turn } from "../turn/turn.ts";

const LONGEST_WHOLE = 12_000;
const LONGEST_PEEK = 1500;
const LARGEST_READ_BYTES = 2 * 1024 * 1024;
const MOST_ARTIFACTS = 12;
const EVENTS_SEARCHED = 1000;
const MOST_TRACE_LINES = 40;

/** What a diagnosis needs of a run: its input, error, stages, the end of its trace, and the start of each artifact. */
export async function runReport(turn: Turn, run: RunRow): Promise<string[]> {
  const { db, pagedTexts } = turn;
  const { id: run_id, status, error, input, app_version } = run;
  const stages = (await loadStages(db, run_id)).map((stage) => ({
    id: stage.stage_id,
    status: stage.status,
    duration_ms: stage.duration_ms,
    items: stage.items ?? undefined,
    error: stage.error?.message,
  }));
  const artifacts = [
    ...(await findArtifacts(db, { run_id, role: "input" })),
    ...(await findArtifacts(db, { run_id, role: "output" })),
  ];
  const data = (id: string, text: string): string => markAsData(`id="${id}"`, pagedTexts.show(id, text, LONGEST_WHOLE));
  const report = [
    `The run, of ${app_version === null ? "the draft" : `v${app_version}`}:`,
    data("run", stringifyJson({ status, error, stages })),
    data("input", stringifyJson(input)),
    data("trace", await traceOf(db, run_id, error?.stage_id ?? null)),
  ];
  for (const artifact of artifacts.slice(-MOST_ARTIFACTS)) report.push(await peekAt(turn, artifact));
  return report;
}

async function peekAt({ db, pagedTexts }: Turn, artifact: ArtifactRow): Promise<string> {
  const { stage_id, def_id, format, size } = artifact;
  const id = `${stage_id}.${def_id}`;
  const attributes = `id="${id}" format="${format}" bytes="${size}"`;
  const text = size <= LARGEST_READ_BYTES ? contentToText(await readContent(db, artifact)) : undefined;
  if (text === undefined) return markAsData(attributes, "[Not shown: it is not text, or too large.]");
  pagedTexts.show(id, text, Number.POSITIVE_INFINITY);
  const more = text.length > LONGEST_PEEK ? "\n[This is its start. read_artifact has all of it.]" : "";
  return markAsData(attributes, text.slice(0, LONGEST_PEEK) + more);
}

/** The last lines of one stage, or of the whole run. */
async function traceOf(db: Db, runId: string, stageId: string | null): Promise<string> {
  const events = await lastEvents(db, runId, EVENTS_SEARCHED);
  const lines = events.flatMap(({ body }) => {
    if (body.type !== "trace" || (stageId !== null && body.stage_id !== stageId)) return [];
    const { type: _, ...entry } = body;
    const line = stringifyJson(entry);
    return line.length > LONGEST_PEEK ? `${line.slice(0, LONGEST_PEEK)}…` : line;
  });
  return lines.slice(0, MOST_TRACE_LINES).reverse().join("\n") || "Nothing was traced.";
}
