import { openAsBlob } from "node:fs";
import { mkdir, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { isNumber } from "lossless-json";
import mime from "mime";
import { z } from "zod";
import { type Field, fieldKindOf, fieldSchema } from "../../../../shared/app/field.ts";
import { didYouMean, nearestName } from "../../../../shared/app/nearest-name.ts";
import { answerInJsonText } from "../../../../shared/fields/json.ts";
import { readNumber, stringifyJson } from "../../../../shared/json.ts";
import { FILE_TOO_LARGE, LIMITS } from "../../../../shared/limits.ts";
import { progressLines } from "../../../../shared/run/progress-lines.ts";
import {
  type Artifact,
  describeLeftOut,
  describeUnmet,
  hasEnded,
  type Run,
  type RunStatus,
  runSchema,
} from "../../../../shared/run/run.ts";
import { StartupError } from "../../../platform/config/index.ts";
import { cannot, readJsonObject } from "./local-files.ts";
import { findApp, Remote } from "./remote.ts";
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
  const { input_schema } = await remote.json(
    formSchema,
    "GET",
    version ? `${path}/versions/${version}` : `${path}?version=live`,
  );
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

function describeEnd({ status, left_out, unmet, error, duration_ms, usage }: Run): string {
  if (status === "failed")
    return `Failed${error?.stage_id ? ` at ${error.stage_id}` : ""}: ${error?.message} (${error?.code})`;
  if (status === "cancelled") return "The run was cancelled.";
  if (status !== "completed") return "The run waits for a person, and goes on once they answer.";
  const cost = usage.cost_usd === null ? "" : `, for $${usage.cost_usd.toFixed(4)}`;
  const faults = [left_out > 0 && describeLeftOut(left_out), unmet && describeUnmet(unmet)].filter(Boolean);
  const gaps = faults.length > 0 ? `, but ${faults.join(", and ")}` : "";
  return `Completed in ${(duration_ms / 1000).toFixed(1)} s${cost}${gaps}.`;
}

const BOOLEANS = new Map([
  ["true", true],
  ["yes", true],
  ["false", false],
  ["no", false],
]);

/** The answers that `--input` and `--file` give. Files are uploaded once every flag has been read. */
async function formFromFlags(
  remote: Remote,
  fields: Field[],
  flags: { input: string[]; file: string[] },
): Promise<Record<string, unknown>> {
  const [texts, paths] = [byField(fields, "input", flags.input), byField(fields, "file", flags.file)];
  const answers = [...texts].map(([field, values]) => [field.id, readAnswer(field, values)]);
  for (const [field, values] of paths) {
    const ids: string[] = [];
    for (const path of values) ids.push(await upload(remote, path));
    answers.push([field.id, fieldKindOf(field).takesSeveral(field) ? ids : ids[0]]);
  }
  return Object.fromEntries(answers);
}

function byField(fields: Field[], flag: "input" | "file", pairs: string[]): Map<Field, string[]> {
  const found = new Map<Field, string[]>();
  const ids = fields.map(({ id }) => id);
  for (const pair of pairs) {
    const [, id, value = ""] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (!id) throw new StartupError(`Write --${flag} as FIELD=${flag === "file" ? "PATH" : "VALUE"}, not “${pair}”.`);
    const field = fields.find((each) => each.id === id);
    if (!field) {
      const hint = didYouMean(nearestName(id, ids)) || ` It has: ${ids.join(", ") || "none"}.`;
      throw new StartupError(`The form has no field \`${id}\`.${hint}`);
    }
    const fitting = field.type === "file" ? "file" : "input";
    if (flag !== fitting) throw new StartupError(`\`${id}\` is a ${field.type} field. Give it with --${fitting}.`);
    if (found.has(field) && !fieldKindOf(field).takesSeveral(field))
      throw new StartupError(`\`${id}\` takes one answer, and has two.`);
    found.set(field, [...(found.get(field) ?? []), value]);
  }
  return found;
}

/** Text that does not read as the field's type stays text, so that the server's message names what was expected. */
function readAnswer(field: Field, values: string[]): unknown {
  const [text = ""] = values;
  switch (fieldKindOf(field).holds) {
    case "number":
      if (isNumber(text)) return readNumber(text);
      return /^-?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(text) ? Number(text) : text;
    case "boolean":
      return BOOLEANS.get(text.toLowerCase()) ?? text;
    case "json":
      return answerInJsonText(text);
    case "list":
      return values.filter((value) => value !== "");
    case "range": {
      const [, from, to] = /^(.+)\.\.(.+)$/.exec(text) ?? [];
      return from ? { from, to } : text;
    }
    default:
      return text;
  }
}

async function upload(remote: Remote, path: string): Promise<string> {
  const file = await stat(path).catch(cannot(`read ${path}`));
  if (!file.isFile()) throw new StartupError(`${path} is not a file.`);
  if (file.size > LIMITS.fileBytes) throw new StartupError(`${path}: ${FILE_TOO_LARGE}`);
  const form = new FormData();
  form.set("file", await openAsBlob(path, { type: mime.getType(path) ?? "" }), basename(path));
  return (await remote.json(z.object({ id: z.string() }), "POST", "/api/files", form)).id;
}

/** Four bytes each, and a number in front, still fit a file system's 255. */
const LONGEST_NAME = 60;
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;

/** Writes each to `FOLDER/STAGE/NAME`, and returns the paths. */
async function saveArtifacts(remote: Remote, artifacts: Artifact[], folder: string): Promise<string[]> {
  const paths: string[] = [];
  const taken = new Set<string>();
  for (const { id, stage_id, name } of artifacts) {
    const named = (prefix: string): string => join(folder, safeName(stage_id), prefix + safeName(name));
    let path = named("");
    for (let copy = 2; taken.has(path.toLowerCase()); copy++) path = named(`${copy}-`);
    taken.add(path.toLowerCase());
    const { body } = await remote.send("GET", `/api/artifacts/${encodeURIComponent(id)}/download`);
    await mkdir(dirname(path), { recursive: true }).catch(cannot(`write to ${folder}`));
    await writeFile(path, body ? Readable.from(body) : "").catch(cannot(`write ${path}`));
    paths.push(path);
  }
  return paths;
}

/** A tool or a model may have chosen the name. It must not leave its folder, hide, or read as an option or a command. */
export function safeName(name: string): string {
  const kept = [...name.normalize().replace(/[^\p{L}\p{M}\p{N}._-]+/gu, "_")].slice(-LONGEST_NAME).join("");
  const bare = kept.replace(/^[._-]+|\.+$/g, "") || "file";
  return WINDOWS_DEVICE.test(bare) ? `_${bare}` : bare;
}
