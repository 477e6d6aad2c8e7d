import type { AppDefinition } from "../../../../shared/app/definition.ts";
import { stringifyJson } from "../../../../shared/json.ts";
import type { TraceEntry } from "../../../../shared/run/events.ts";
import { isFrameId, isUnder, type Path, pathIn, pathOf, splitPath, stepsTo } from "../../../../shared/run/path.ts";
import { pathSeenFrom } from "../../../../shared/run/seen-from.ts";
import { markAsData } from "../../../agent/index.ts";
import {
  type ArtifactRow,
  failedFrameStages,
  findArtifacts,
  lastEvents,
  loadStages,
  type RunRow,
  type StageRow,
  toStageLog,
} from "../../../kernel/index.ts";
import { contentToText, loadContent } from "../../../platform/content/index.ts";
import type { Db } from "../../../platform/db/index.ts";
import type { Turn } from "../turn/turn.ts";

const LONGEST_WHOLE = 12_000;
const LONGEST_PEEK = 1500;
const LARGEST_READ_BYTES = 2 * 1024 * 1024;
const MOST_ARTIFACTS = 12;
const MOST_FAILURES = 10;
const EVENTS_SEARCHED = 1000;
const MOST_TRACE_LINES = 40;

const PATHS =
  "In a path, `S.repeat#2` is round 2 of the loop that ends at S, and `S.each#0` the first item of the group that starts at S.";

/** What a diagnosis needs of a run: its input, error, stages, the end of its trace, and the start of each artifact. */
export async function runReport(turn: Turn, run: RunRow, ran: AppDefinition): Promise<string[]> {
  const { db, pagedTexts } = turn;
  const { id: run_id, status, error, input, app_version } = run;
  const rows = await loadStages(db, run_id);
  const stages = rows.map((row) => {
    const { stage_id: id, status, duration_ms, items, round, route, waits_until, timed_out } = toStageLog(row);
    const flow = { round, route, waits_until, timed_out };
    return { id, status, duration_ms, items: items ?? undefined, ...flow, error: row.error?.message };
  });
  const failed = (await failedFrameStages(db, run_id, MOST_FAILURES)).filter(
    ({ stage_id }) => !isFrameId(splitPath(stage_id).id),
  );
  const failures = failed.map((row) => ({ path: row.stage_id, error: row.error?.message }));
  const stoppedAt = failed.find(({ stage_id }) => splitPath(stage_id).id === error?.stage_id)?.stage_id;
  const inner = await innerArtifacts(db, run_id, innerPaths(ran, rows, stoppedAt));
  const artifacts = [
    ...(await findArtifacts(db, { run_id, role: "input" })),
    ...(await findArtifacts(db, { run_id, role: "output" })),
    ...inner,
  ];
  const data = (id: string, text: string): string => markAsData(`id="${id}"`, pagedTexts.show(id, text, LONGEST_WHOLE));
  const trace = await traceOf(db, run_id, stoppedAt ?? error?.stage_id ?? undefined);
  const report = [
    `The run, of ${app_version === null ? "the draft" : `v${app_version}`}:`,
    ...(ran.stages.some(({ repeat, for_each }) => repeat ?? for_each?.through) ? [PATHS] : []),
    data("run", stringifyJson({ status, error, stages, ...(failures.length > 0 && { failures }) })),
    data("input", stringifyJson(input)),
    data("trace", trace),
  ];
  for (const artifact of artifacts.slice(-MOST_ARTIFACTS)) report.push(await peekAt(turn, artifact));
  return report;
}

/** The stages of the round or item that failed, of a loop's latest round if it is unfinished, and of the round before. */
function innerPaths(ran: AppDefinition, rows: StageRow[], stoppedAt: Path | undefined): Path[] {
  const latest = rows.flatMap(({ stage_id, facts }) =>
    stoppedAt ? pathSeenFrom(ran, splitPath(stoppedAt).iteration, stage_id) : (facts?.at ?? []),
  );
  const earlier = latest.flatMap((path) => {
    const { iteration, id } = splitPath(path);
    const step = stepsTo(iteration).at(-1);
    if (!step?.isRound || step.number === 1) return [];
    return pathIn(pathOf(pathIn(splitPath(iteration).iteration, step.frameId), step.number - 1), id);
  });
  return [...earlier, ...latest].filter((path) => splitPath(path).iteration !== "").slice(-MOST_ARTIFACTS);
}

async function innerArtifacts(db: Db, run_id: string, paths: Path[]): Promise<ArtifactRow[]> {
  const found: ArtifactRow[] = [];
  for (const stage_id of paths) found.push(...(await findArtifacts(db, { run_id, stage_id, role: "inner" })));
  return found;
}

async function peekAt({ db, pagedTexts }: Turn, artifact: ArtifactRow): Promise<string> {
  const { stage_id, def_id, format, size } = artifact;
  const id = `${stage_id}.${def_id}`;
  const attributes = `id="${id}" format="${format}" bytes="${size}"`;
  const text = size <= LARGEST_READ_BYTES ? contentToText(await loadContent(db, artifact)) : undefined;
  if (text === undefined) return markAsData(attributes, "[Not shown: it is not text, or too large.]");
  pagedTexts.show(id, text, Number.POSITIVE_INFINITY);
  const more = text.length > LONGEST_PEEK ? "\n[This is its start. read_artifact has all of it.]" : "";
  return markAsData(attributes, text.slice(0, LONGEST_PEEK) + more);
}

const DECISIONS: readonly TraceEntry["kind"][] = ["route", "round_ended", "wait_ended"];

/** The last lines of the whole run, or else those of one stage and of the decisions that led to it. */
async function traceOf(db: Db, runId: string, failed: Path | undefined): Promise<string> {
  const events = await lastEvents(db, runId, EVENTS_SEARCHED);
  const { iteration: failedIn, id: failedId } = splitPath(failed ?? "");
  const item = stepsTo(failedIn).findLast(({ isRound }) => !isRound)?.path;
  const lines = events.flatMap(({ body }) => {
    if (body.type !== "trace") return [];
    const { iteration = "" } = body;
    const isOwn = body.stage_id === failedId && (failedIn === "" || iteration === failedIn);
    const isOnItsWay = !item || isUnder(iteration, item) || stepsTo(iteration).every(({ isRound }) => isRound);
    if (failed && !isOwn && !(DECISIONS.includes(body.kind) && isOnItsWay)) return [];
    // Whoever has a callback's address can answer it.
    const line = stringifyJson({ ...body, type: undefined, address: undefined });
    return line.length > LONGEST_PEEK ? `${line.slice(0, LONGEST_PEEK)}…` : line;
  });
  return lines.slice(0, MOST_TRACE_LINES).reverse().join("\n") || "Nothing was traced.";
}
