import { z } from "zod";
import { finalOutputs } from "../../../shared/app/port-types.ts";
import { type Json, type JsonObject, jsonValue } from "../../../shared/json.ts";
import { appToolsOf } from "../../../shared/kinds/registry.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { hasEnded } from "../../../shared/run/run.ts";
import { type RunErrorCode, StageFailure } from "../../../shared/run/run-error.ts";
import { writeCsv } from "../../../shared/table/stored-csv.ts";
import { type Content, encodeContent, toToolFile } from "../../platform/content/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { findRun } from "../queries/views.ts";
import { runDuration } from "../rows.ts";
import { findArtifacts } from "../run-artifacts.ts";
import { childFailure, endOf, starting } from "../stages/child-run.ts";
import type { AppCall, OfferedApp, ToolResult } from "../stages/context.ts";
import { Suspension } from "../stages/interruptions.ts";
import type { Journal } from "../stages/journal.ts";
import { reserveResults } from "../stages/ports.ts";
import type { Attempt, StageRun } from "../stages/stage-run.ts";
import type { EffectRow, RunRow } from "../tables.ts";
import type { Tool } from "../tool.ts";
import type { Doubt } from "./earlier-writes.ts";
import { askAbout, askIfRepeat } from "./effect-gates.ts";
import { endEffect, findEffect, hasWritten, storedResult, storeMemo, writeEffect } from "./effect-rows.ts";
import type { Call, CallEnd, Intent } from "./effects.ts";

// An agent's call of an App is a child run. Where that App may write, the call also has a row among the stage's effects,
// which stands for the child's writes. So the rules for an agent's earlier writes hold for these too.

const offersSchema: z.ZodType<OfferedApp[]> = z.array(
  z.object({
    appId: z.string(),
    version: z.int(),
    name: z.string(),
    description: z.string(),
    parameters: z.record(z.string(), jsonValue),
    declaredEffect: z.enum(["read", "write"]),
    takesFiles: z.boolean(),
  }),
);

/** Going on from one of these would get round a limit or a person. */
const STOPS_AGENT: readonly RunErrorCode[] = ["budget_exceeded", "connect_unauthorized", "needs_person"];

const HAS_WRITTEN =
  "It had already made changes outside. The same call goes on where it stopped, and does not make them again. A call with other arguments starts afresh, and would.";

/** They are journaled, so that every pass and attempt has the same tools, whatever becomes of those Apps. */
export async function appTools({ stage, lease, host }: StageRun, journal: Journal): Promise<Tool[]> {
  if (appToolsOf(stage).length === 0) return [];
  const offer = async (): Promise<{ value: OfferedApp[] }> => ({ value: await lease.read((db) => host.offerApps(db)) });
  const offers = await journal.step("apps", offersSchema, offer, { isLocal: true });
  return offers.map(({ appId, version, takesFiles, ...described }) => ({
    ...described,
    app: { appId, version },
    sendsFiles: takesFiles,
    effect: () => described.declaredEffect ?? "write",
    call: () => Promise.reject(new Error("An App is run, not sent a call.")),
  }));
}

export interface AppWrite {
  memo: (() => Json) | undefined;
  doubt: Doubt | undefined;
  /** An earlier attempt made it, and the model has not asked for it again. */
  isEarlier: boolean;
}

/** `write` is absent where the child is sure to change nothing outside. */
export async function callApp(
  attempt: Attempt,
  step: string,
  call: Call,
  app: AppCall["app"],
  write?: AppWrite,
): Promise<CallEnd> {
  const { stageRun, journal, number } = attempt;
  const name = `${number}:${step}:child`;
  const id = journal.find(name, z.string()) ?? (await start(attempt, name, call, app, write));
  if (typeof id !== "string") return id;

  const child = await endOf(attempt, id, `ended:${id}`);
  if (child?.status !== "completed") {
    const failure = childFailure(attempt, child);
    // With no error, a person has cancelled it.
    if (!child?.error || failure.stopsRun || STOPS_AGENT.includes(failure.code)) throw failure;
  }
  const wrote = write !== undefined && (await stageRun.lease.read((db) => hasWritten(db, id)));
  const recording = (status: EffectRow["status"], result: Json): CallEnd["record"] =>
    write && ((trx) => endEffect(trx, attempt, call, wrote ? status : "failed", result));
  const durationMs = runDuration(child);
  if (child.error) {
    const message = `The App failed. ${child.error.message}${wrote ? `\n${HAS_WRITTEN}` : ""}`;
    const result = { ok: false, message, inDoubt: wrote, rateLimited: child.error.code === "rate_limited" } as const;
    return { result, outcome: "error", durationMs, record: recording("sent", message) };
  }
  const value = await resultOf(attempt, child);
  const result = { ok: true, value, standIn: false, wroteNothing: !wrote } as const;
  return { result, outcome: "ok", durationMs, record: recording("succeeded", wrote ? value : null) };
}

/** The id of the child to wait for, unless the call has its answer without one. */
async function start(
  attempt: Attempt,
  name: string,
  call: Call,
  app: AppCall["app"],
  write: AppWrite | undefined,
): Promise<string | CallEnd> {
  const { stageRun, journal, unit } = attempt;
  const { lease, host, run } = stageRun;
  const found = write && (await findEffect(attempt, call.key));
  const effect = found?.status === "failed" ? undefined : found;
  const stored = effect && storedResult(effect);
  if (stored) return { result: stored, outcome: "repeat" };
  // The model has read that it failed, and may since have done the work in another way.
  if (write?.isEarlier && typeof effect?.result === "string") return failed(effect.result, true);

  const earlierId = effect?.child_run_id;
  const takesUp = earlierId ? await lease.read((db) => findRun(db, earlierId)) : undefined;
  // An attempt that ran out of time has left it running.
  if (takesUp?.parent_run_id === run.id && !hasEnded(takesUp.status))
    return journal.step(name, z.string(), async () => ({ value: takesUp.id }));
  let word: Intent = { kind: "send" };
  if (effect && !takesUp) word = await askAbout(attempt, call, effect.send_id, undefined);
  else if (!effect && write?.doubt?.kind === "differs") word = await askIfRepeat(attempt, call, write.doubt);
  if (word.kind === "known") return word.end;
  if (word.kind === "ask") throw new Suspension([word.gateId], { inDoubt: word.inDoubt });

  const child = await lease
    .read((db) => host.prepareCall(db, attempt, { app, arguments: call.arguments, takesUp }))
    .catch((error: unknown) => {
      if (error instanceof StageFailure) return error;
      throw error;
    });
  if (child instanceof StageFailure) return failed(child.message, effect !== undefined);
  const inputs = write && (await unit.inputs());
  const memo = write?.memo?.();
  async function record(trx: Db, childId: string): Promise<void> {
    if (memo !== undefined) await storeMemo(trx, attempt, call, memo);
    await writeEffect(trx, attempt, { ...call, inputs }, "sent", childId, childId);
  }
  return journal.step(name, z.string(), async () =>
    starting(stageRun, child, write && ((trx) => record(trx, child.id))),
  );
}

function failed(message: string, inDoubt: boolean): CallEnd {
  return { result: { ok: false, message, inDoubt }, outcome: "error" };
}

/** The child's final outputs by id, with a file as a `ToolFile` and a table as CSV. */
async function resultOf({ stageRun, signal, time }: Attempt, child: RunRow): Promise<JsonObject> {
  const { lease, host, run } = stageRun;
  const made = await lease.read((db) => findArtifacts(db, { run_id: child.id, role: "output" }));
  const outputs = finalOutputs(await lease.read((db) => host.definitionOf(db, child))).flatMap((final) =>
    made.filter(({ stage_id, def_id }) => stage_id === final.stage_id && def_id === final.def_id),
  );
  if (outputs.reduce((sum, { size }) => sum + size, 0) > LIMITS.appResultBytes) {
    throw new StageFailure(
      "child_run_failed",
      `The results of an App that it called come to more than ${LIMITS.appResultBytes / 1024 / 1024} MB, which is the most that an agent can be handed. Run that App as a stage of its own.`,
    );
  }
  const untimed = <T>(wait: () => Promise<T>): Promise<T> => time.excluding(wait);
  const reservation = await reserveResults(outputs, { owner: run.runner_id, signal, untimed });
  const results = new Map<string, Json>();
  try {
    for (const output of outputs) {
      const { stage_id, def_id } = output;
      const isShared = outputs.some((other) => other !== output && other.def_id === def_id);
      results.set(isShared ? `${stage_id}.${def_id}` : def_id, shownValue(await stageRun.readContent(output), def_id));
    }
  } finally {
    reservation.release();
  }
  const { left_out } = child;
  const warning = `The results are incomplete: ${left_out} of its items failed and were left out. Say so in your answer.`;
  // The warning comes first, since a model may read only the first page.
  return { ...(left_out > 0 && { warning, left_out }), results: Object.fromEntries(results) };
}

function shownValue(content: Content, id: string): Json {
  if (content.format === "json") return content.value;
  if (content.format === "csv") return writeCsv(content.table, "\n");
  return "text" in content ? content.text : toToolFile(encodeContent(content, id));
}

const leftOutSchema = z.object({ left_out: z.int() });

/** How many items the App that gave this result has left out. */
export function leftOutOf(result: ToolResult): number {
  return (result.ok && leftOutSchema.safeParse(result.value).data?.left_out) || 0;
}

/** For the attempt that has come to a result. As a step, it counts once however often that attempt is replayed. */
export async function countLeftOut({ stageRun: { record, path }, journal }: Attempt, count: number): Promise<void> {
  const alongside = (): void => record.addFacts(path, { left_out: (record.stage(path).facts?.left_out ?? 0) + count });
  await journal.step("left_out", z.null(), async () => ({ value: null, alongside }), { isLocal: true });
}
