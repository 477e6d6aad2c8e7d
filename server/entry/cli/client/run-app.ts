import { mkdir } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { fieldSchema } from "../../../../shared/app/field.ts";
import { stringifyJson } from "../../../../shared/json.ts";
import { progressLines } from "../../../../shared/run/progress-lines.ts";
import { describeLeftOut, hasEnded, type Run, type RunStatus, runSchema } from "../../../../shared/run/run.ts";
import { findApp } from "./find-app.ts";
import { formFromFlags } from "./form-from-flags.ts";
import { cannot, readJsonObject } from "./local-files.ts";
import { Remote } from "./remote.ts";
import { saveArtifacts } from "./save-artifacts.ts";
import { cancelOnInterrupt, tell, wholeNumber } from "./terminal.ts";

const WAITING = 3;
const EXIT_CODES: Record<RunStatus, number> = {
  completed: 0,
  failed: 1,
  cancelled: 2,
  pending: WAITING,
  running: WAITING,
};

const optionsSchema = z.object({
  input: z.array(z.string()).default([]),
  file: z.array(z.string()).default([]),
  inputs: z.string().optional(),
  out: z.string().optional(),
  version: wholeNumber("version"),
  "dry-run": z.boolean().optional(),
  "wait-at-gates": z.boolean().default(false),
  json: z.boolean().optional(),
});

const formSchema = z.object({ input_schema: z.array(fieldSchema.and(z.object({ uid: z.string() }))) });

export async function runApp(app: string, given: unknown): Promise<number> {
  const options = optionsSchema.parse(given);
  const { version, inputs, out } = options;
  const remote = new Remote();
  const path = `/api/apps/${await findApp(remote, app)}`;
  const { input_schema } = await remote.json(formSchema, "GET", version ? `${path}/versions/${version}` : path);
  const input = {
    ...(inputs && (await readJsonObject(inputs))),
    ...(await formFromFlags(remote, input_schema, options)),
  };
  // Found out now, and not after the run has been paid for.
  if (out) await mkdir(out, { recursive: true }).catch(cannot(`write to ${out}`));

  const started = await remote.json(runSchema, "POST", `${path}/run`, { input, version, dry_run: options["dry-run"] });
  cancelOnInterrupt(() => remote.send("POST", `/api/app-executions/${started.id}/cancel`));
  tell(`Running ${started.app_name} v${started.app_version}, at ${remote.origin}/runs/${started.id}`);
  const run = await follow(remote, started, options["wait-at-gates"]);

  const paths = await saveArtifacts(remote, run.artifacts, out ?? run.id);
  const artifacts = run.artifacts.map((artifact, index) => ({ ...artifact, path: paths[index] }));
  for (const line of options.json ? [stringifyJson({ ...run, artifacts })] : paths) console.log(line);
  tell(describeEnd(run));
  return EXIT_CODES[run.status];
}

async function follow(remote: Remote, started: Run, waitsAtGates: boolean): Promise<Run> {
  let before: Run | undefined;
  for (let run = started; ; ) {
    for (const line of progressLines(before, run)) tell(`  ${line}`);
    for (const { id, execution_id, status, message } of run.gates) {
      if (status !== "pending" || before?.gates.some((gate) => gate.id === id)) continue;
      tell(`  ${message}\n  Answer it at ${remote.origin}/inbox/${execution_id}/${id}`);
    }
    if (hasEnded(run.status) || (run.waiting && !waitsAtGates)) return run;
    // `wait` does not hold a request for a run that is at a gate.
    if (run.waiting) await sleep(2000);
    before = run;
    run = await remote.json(runSchema, "GET", `/api/app-executions/${run.id}?wait=1`);
  }
}

function describeEnd({ status, left_out, error, duration_ms, usage }: Run): string {
  if (status === "failed")
    return `Failed${error?.stage_id ? ` at ${error.stage_id}` : ""}: ${error?.message} (${error?.code})`;
  if (status === "cancelled") return "The run was cancelled.";
  if (status !== "completed") return "The run waits for a person, and goes on once they answer.";
  const cost = usage.cost_usd === null ? "" : `, for $${usage.cost_usd.toFixed(4)}`;
  const gaps = left_out > 0 ? `, but ${describeLeftOut(left_out)}` : "";
  return `Completed in ${(duration_ms / 1000).toFixed(1)} s${cost}${gaps}.`;
}
