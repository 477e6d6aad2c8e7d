import { writeFile } from "node:fs/promises";
import { z } from "zod";
import { SCHEMA_PATH } from "../../../../shared/app/definition-json-schema.ts";
import { readDefinition } from "../../../../shared/app/read-definition.ts";
import { isError, validate } from "../../../../shared/app/validate.ts";
import { stringifyJson } from "../../../../shared/json.ts";
import { describeIssue } from "../../../../shared/result.ts";
import { StartupError } from "../../../platform/config/index.ts";
import { cannot, readJsonObject } from "./local-files.ts";
import { findApp, listApps, onlyNamed, Refused, Remote } from "./remote.ts";
import { printable, tell } from "./terminal.ts";

const pullOptionsSchema = z.object({
  out: z.string().optional(),
  plain: z.boolean().optional(),
  children: z.boolean().default(false),
});

export async function pullApp(app: string, options: unknown): Promise<number> {
  const { out, plain, children } = pullOptionsSchema.parse(options);
  const remote = new Remote();
  const { id, version, name } = await remote.json(savedAppSchema, "GET", `/api/apps/${await findApp(remote, app)}`);
  const text = await appFile(
    remote,
    { id, version },
    plain ? {} : { $schema: remote.origin + SCHEMA_PATH, id, version },
    children,
  );
  if (out === undefined) process.stdout.write(text);
  else {
    await writeFile(out, text).catch(cannot(`write ${out}`));
    tell(`Wrote v${version} of ${name} to ${out}.`);
  }
  return 0;
}

export async function validateFile(file: string): Promise<number> {
  const read = readDefinition(await readJsonObject(file));
  const problems = read.ok ? validate(read.value) : [];
  const errors = read.ok ? problems.filter(isError) : read.issues;
  const lines = [
    ...errors.map((issue) => `error: ${describeIssue(issue)}`),
    ...problems.filter((problem) => !isError(problem)).map((issue) => `warning: ${describeIssue(issue)}`),
    errors.length === 0 ? "valid" : `not valid, with ${errors.length === 1 ? "1 error" : `${errors.length} errors`}`,
  ];
  for (const line of lines) console.log(printable(`${file}: ${line}`));
  return errors.length === 0 ? 0 : 1;
}

const pushOptionsSchema = z
  .object({ app: z.string(), new: z.boolean(), force: z.boolean(), summary: z.string() })
  .partial()
  .refine((options) => !(options.app && options.new), "Give --app or --new, not both.");
type Options = z.output<typeof pushOptionsSchema>;

const ADVICE: Record<number, string> = {
  404: "To push it to another App, add --app APP. To make a new one, add --new.",
  409: "Pull the App and redo your edit, or add --force to save this file over those changes.",
};

export async function pushFile(file: string, given: unknown): Promise<number> {
  const options = pushOptionsSchema.parse(given);
  const document = await readJsonObject(file);
  const remote = new Remote();
  const id = await targetOf(remote, document, options);
  // A version means something only in the App that it was pulled from.
  const isPulled = id !== undefined && id === document.id && document.version !== undefined;
  const version = isPulled && !options.force ? document.version : undefined;
  if ("child_apps" in document)
    tell("A push saves only the App itself. To make its child Apps too, use stagecraft import.");
  const { app, outcome } = await save(remote, id, { ...document, version }, options.summary).catch(advise);

  for (const warning of app.warnings) tell(`warning: ${describeIssue(warning)}`);
  tell(`${outcome}: ${app.name} v${app.version}, at ${remote.origin}/apps/${app.id}`);
  if ((app.live_version ?? app.version) !== app.version)
    tell(`v${app.live_version} stays live. To change that: stagecraft live ${app.id} --version ${app.version}`);
  if (isPulled && app.version !== document.version) {
    // The next push must be based on this version, and so the file must hold what was merged into it.
    const text = await appFile(
      remote,
      app,
      { $schema: document.$schema, id, version: app.version },
      "child_apps" in document,
    );
    await writeFile(file, text).catch(cannot(`write ${file}`));
    tell(`${file} now holds v${app.version}.`);
  }
  console.log(app.id);
  return 0;
}

export const savedAppSchema = z.object({
  id: z.string(),
  version: z.int(),
  live_version: z.int().nullish(),
  name: z.string(),
  warnings: z.array(z.object({ path: z.string(), message: z.string() })),
});

/** A version as the server exports it, after the keys of `head`. */
async function appFile(
  remote: Remote,
  app: { id: string; version: number },
  head: object,
  children: boolean,
): Promise<string> {
  const definition = await remote.json(
    z.looseObject({}),
    "GET",
    `/api/apps/${app.id}/export?version=${app.version}&children=${children}`,
  );
  return `${stringifyJson({ ...head, ...definition }, null, 2)}\n`;
}

async function targetOf(
  remote: Remote,
  { id, name }: Record<string, unknown>,
  options: Options,
): Promise<string | undefined> {
  if (options.new) return undefined;
  if (options.app !== undefined) return findApp(remote, options.app);
  if (typeof id === "string") return id;
  const own = (await listApps(remote)).filter(({ can }) => can.own);
  return onlyNamed(own, String(name));
}

async function save(
  remote: Remote,
  id: string | undefined,
  document: object,
  summary: string | undefined,
): Promise<{ app: z.output<typeof savedAppSchema>; outcome: string }> {
  if (id === undefined)
    return { app: await remote.json(savedAppSchema, "POST", "/api/apps", document), outcome: "Created" };
  const path = `/api/apps/${encodeURIComponent(id)}`;
  const before = await remote.json(savedAppSchema, "GET", path);
  const app = await remote.json(savedAppSchema, "PUT", path, { summary, ...document });
  return { app, outcome: app.version === before.version ? "Unchanged" : "Saved" };
}

function advise(error: unknown): never {
  if (!(error instanceof Refused && ADVICE[error.status])) throw error;
  // The server's advice is for REST.
  const message = error.message.replace(/ Send it again with `resolutions`.*/, "");
  throw new StartupError(`${message}\n${ADVICE[error.status]}`);
}
