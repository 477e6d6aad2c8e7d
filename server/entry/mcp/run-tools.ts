import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { finalOutputs } from "../../../shared/app/port-types.ts";
import { stringifyJson } from "../../../shared/json.ts";
import { progressLines, stagesDone } from "../../../shared/run/progress-lines.ts";
import { type Artifact, describeLeftOut, describeUnmet, hasEnded, type Run } from "../../../shared/run/run.ts";
import { READ_ARTIFACT, requireArtifact } from "../../features/runs/index.ts";
import { blobChunks, readBlob } from "../../platform/blobs/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { type McpTool, mcpTool, requireReach, type ToolCall } from "./tool.ts";

const byRun = z.object({ run_id: z.string() });

// No tool answers a gate: it is there so that a person decides.
export const RUN_TOOLS: McpTool[] = [
  mcpTool({
    name: "get_run",
    description: "Waits for a run that was still going or waiting for a person, and returns its state and results.",
    scope: "read",
    readOnly: true,
    input: byRun.extend({ wait: z.number().min(0).max(3600).optional().describe("Seconds. 0 answers at once") }),
    run: async (call, { run_id, wait = call.waitSeconds }) =>
      collectRun({ ...call, waitSeconds: wait }, await call.api.runs.get({ id: run_id })),
  }),
  mcpTool({
    name: "read_artifact",
    description: "Reads any artifact of a run, a page at a time.",
    scope: "read",
    readOnly: true,
    input: z.object({ artifact_id: z.string(), offset: z.int32().min(0).default(0).describe("In bytes") }),
    run: async (call, { artifact_id, offset }) => ({
      content: await showArtifact(call, artifact_id, offset, PAGE_BYTES),
    }),
  }),
  mcpTool({
    name: "cancel_run",
    description: "Cancels a run. What it has already sent is not undone.",
    scope: "run",
    readOnly: false,
    input: byRun,
    run: async (call, { run_id }) => collectRun(call, await call.api.runs.cancel({ id: run_id })),
  }),
];

const MOST_SHOWN = 8;

/** Waits for a run for as long as the call may, and says where it stands. A completed run comes with its results. */
export async function collectRun(call: ToolCall, started: Run): Promise<CallToolResult> {
  const run = await follow(call, started);
  const results = run.status === "completed" && run.artifacts.length > 0 ? await resultsOf(call, run) : [];
  const bytes = Math.floor(PAGE_BYTES / results.length);
  const shown = await Promise.all(results.map(({ id }) => showArtifact(call, id, 0, bytes)));
  return {
    isError: run.status === "failed",
    content: [{ type: "text", text: stringifyJson(summarize(run, call.ctx.http.origin)) }, ...shown.flat()],
  };
}

async function follow({ api, ctx, waitSeconds, report }: ToolCall, started: Run): Promise<Run> {
  const deadline = Date.now() + waitSeconds * 1000;
  let told: Run | undefined;
  for (let run = started; ; ) {
    // The protocol wants each notice to be further on than the last.
    if (!told || stagesDone(run) > stagesDone(told)) {
      const message = progressLines(told, run).join("\n") || `Started the run ${run.id}`;
      await report?.({ progress: stagesDone(run), total: run.stage_logs.length, message });
      told = run;
    }
    const left = (deadline - Date.now()) / 1000;
    if (hasEnded(run.status) || run.waiting || left <= 0 || ctx.http.signal.aborted) return run;
    run = await api.runs.get({ id: run.id, wait: report ? Math.min(left, 1) : left });
  }
}

async function resultsOf({ api }: ToolCall, run: Run): Promise<Artifact[]> {
  return finalOutputs(await api.runs.definition({ id: run.id }))
    .flatMap((final) =>
      run.artifacts.filter(({ stage_id, def_id }) => stage_id === final.stage_id && def_id === final.def_id),
    )
    .slice(0, MOST_SHOWN);
}

function summarize(run: Run, origin: string): object {
  const { id, app_name, status, left_out, waiting, error, usage, artifacts } = run;
  const gates = run.gates.filter((gate) => gate.status === "pending");
  return {
    run_id: id,
    app: app_name,
    status: waiting ? "waiting" : status,
    left_out,
    unmet: run.unmet ?? undefined,
    next: nextStep(run),
    url: `${origin}/runs/${id}`,
    error: error ?? undefined,
    stages: Object.fromEntries(run.stage_logs.map((log) => [log.stage_id, log.status])),
    gates: gates.map(({ id, execution_id, kind, message, round, item }) => ({
      kind,
      round,
      item: item ?? undefined,
      message,
      url: `${origin}/inbox/${execution_id}/${id}`,
    })),
    artifacts,
    usage,
  };
}

function nextStep({ status, left_out, waiting, asleep, unmet }: Run): string | undefined {
  if (waiting) return "A person must answer at the gate's url. Tell the user, and call get_run once they have.";
  if (asleep) return "It waits for a time or a callback, which may take long. Tell the user, and call get_run later.";
  if (unmet && hasEnded(status)) return `The results need checking: ${describeUnmet(unmet)}. Tell the user.`;
  if (left_out > 0) return `The results are incomplete: ${describeLeftOut(left_out)} after failing. Tell the user.`;
  return hasEnded(status) ? undefined : "It is still going. Call get_run to wait for it.";
}

/** Clients refuse or cut a result of much more than this. */
const PAGE_BYTES = 48_000;
const IMAGE_BYTES = 1_000_000;
const SHOWN_IMAGES = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/** A line that names the artifact, then `bytes` of its text from `offset`, or its picture, or a link to it. */
async function showArtifact(call: ToolCall, id: string, offset: number, bytes: number): Promise<ContentBlock[]> {
  const { db, actor, http } = call.ctx;
  await requireReach(call, READ_ARTIFACT, { id });
  const { name, format, mime, size, blob_hash } = await requireArtifact(db, actor, id);
  const heading = (rest: string): ContentBlock => ({ type: "text", text: `${name} (artifact ${id})${rest}` });
  if (SHOWN_IMAGES.includes(mime) && size <= IMAGE_BYTES) {
    return [heading(":"), { type: "image", mimeType: mime, data: (await readBlob(db, blob_hash)).toString("base64") }];
  }
  if (format === "image" || format === "file") {
    return [heading(` is not text. Download it, with the token, from ${http.origin}/api/artifacts/${id}/download`)];
  }
  const page = await readPage(db, blob_hash, offset, bytes);
  const end = offset + page.length;
  const rest = end < size ? `, to byte ${end} of ${size}. For more, call read_artifact with offset ${end}:` : ":";
  return [heading(rest), { type: "text", text: page.toString() }];
}

/** It ends between two characters. */
async function readPage(db: Db, hash: string, offset: number, bytes: number): Promise<Buffer> {
  const parts: Uint8Array[] = [];
  let position = 0;
  for await (const chunk of blobChunks(db, hash)) {
    if (position + chunk.length > offset) parts.push(chunk.subarray(Math.max(0, offset - position)));
    position += chunk.length;
    if (position > offset + bytes) break;
  }
  const read = Buffer.concat(parts);
  let end = bytes;
  while (end > 0 && ((read[end] ?? 0) & 0xc0) === 0x80) end--;
  return read.subarray(0, end);
}
