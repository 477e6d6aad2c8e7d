import { writeFile } from "node:fs/promises";
import { z } from "zod";
import { describeIssue } from "../../../../shared/result.ts";
import { StartupError } from "../../../platform/config/index.ts";
import { appFile, savedAppSchema } from "./app-file.ts";
import { findApp, listApps, onlyNamed } from "./find-app.ts";
import { cannot, readJsonObject } from "./local-files.ts";
import { Refused, Remote } from "./remote.ts";
import { tell } from "./terminal.ts";

const optionsSchema = z
  .object({ app: z.string(), new: z.boolean(), force: z.boolean(), summary: z.string() })
  .partial()
  .refine((options) => !(options.app && options.new), "Give --app or --new, not both.");
type Options = z.output<typeof optionsSchema>;

const ADVICE: Record<number, string> = {
  404: "To push it to another App, add --app APP. To make a new one, add --new.",
  409: "Pull the App and redo your edit, or add --force to save this file over those changes.",
};

export async function pushFile(file: string, given: unknown): Promise<number> {
  const options = optionsSchema.parse(given);
  const document = await readJsonObject(file);
  const remote = new Remote();
  const id = await targetOf(remote, document, options);
  // A version means something only in the App that it was pulled from.
  const isPulled = id !== undefined && id === document.id && document.version !== undefined;
  const version = isPulled && !options.force ? document.version : undefined;
  const { app, outcome } = await save(remote, id, { ...document, version }, options.summary).catch(advise);

  for (const warning of app.warnings) tell(`warning: ${describeIssue(warning)}`);
  tell(`${outcome}: ${app.name} v${app.version}, at ${remote.origin}/apps/${app.id}`);
  if (isPulled && app.version !== document.version) {
    // The next push must be based on this version, and so the file must hold what was merged into it.
    const text = await appFile(remote, app, { $schema: document.$schema, id, version: app.version });
    await writeFile(file, text).catch(cannot(`write ${file}`));
    tell(`${file} now holds v${app.version}.`);
  }
  console.log(app.id);
  return 0;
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
