import { z } from "zod";
import { typeOf } from "../../../shared/app/data-type.ts";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { type FileField, fieldName, isBlank } from "../../../shared/app/field.ts";
import { formParameters, toolNameWords } from "../../../shared/app/form-parameters.ts";
import { mayWriteOutside } from "../../../shared/app/reach.ts";
import { stageName } from "../../../shared/app/stage.ts";
import { skillsOf } from "../../../shared/app/stage-skills.ts";
import { isZipName } from "../../../shared/files.ts";
import { type JsonObject, jsonValue, own, parseJsonText, stringifyJson } from "../../../shared/json.ts";
import { appToolsOf } from "../../../shared/kinds/registry.ts";
import { LIMITS, TOO_MANY_FILES } from "../../../shared/limits.ts";
import { ok, type Result, refused } from "../../../shared/result.ts";
import { toolFileSchema } from "../../../shared/run/tool-file.ts";
import { wholeIssue } from "../../../shared/table/issue-list.ts";
import {
  type AppCall,
  type Attempt,
  type NewArtifact,
  type NewRun,
  newArtifact,
  type OfferedApp,
  requireFit,
  type StageRun,
} from "../../kernel/index.ts";
import {
  type Content,
  contentFromText,
  contentFromToolFile,
  encodeContent,
  fromToolFile,
  type NamedBytes,
} from "../../platform/content/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { packFiles } from "../files/index.ts";
import type { Workspace } from "../reruns/index.ts";
import { childRunOf, openChildApp, unattendedRoot } from "./prepare-child.ts";

const FILE = { type: "string", description: "Give its handle, which starts with file:, or else its whole text." };
/** Some providers refuse a longer one. */
const LONGEST_DESCRIPTION = 1024;

/** Each App at the version that a child run would have now. */
export async function offerApps(
  { db, skills }: Workspace,
  { run, definition, stage }: StageRun,
): Promise<OfferedApp[]> {
  const root = await unattendedRoot(db, run);
  const taken = new Set(skillsOf(definition, stage, skills).flatMap(({ tools }) => tools.map(({ name }) => name)));
  const offers: OfferedApp[] = [];
  for (const appId of appToolsOf(stage)) {
    const { version, definition: app } = await openChildApp(
      db,
      run,
      { appId },
      stageName(stage),
      root && { root, skills },
    );
    const parameters = parseJsonText(stringifyJson(formParameters(app.input_schema, FILE)));
    offers.push({
      appId,
      version,
      name: claimName(app.name, taken),
      description: describeApp(app),
      parameters: z.record(z.string(), jsonValue).parse(parameters),
      declaredEffect: mayWriteOutside(app, skills) ? "write" : "read",
      takesFiles: app.input_schema.some(({ type }) => type === "file"),
    });
  }
  return offers;
}

/** None of an agent's own tools starts with `run_`. */
function claimName(appName: string, taken: Set<string>): string {
  const wanted = `run_${toolNameWords(appName).join("_") || "app"}`;
  let name = wanted;
  for (let number = 2; taken.has(name); number++) name = `${wanted}_${number}`;
  taken.add(name);
  return name;
}

function describeApp({ name, description }: AppDefinition): string {
  const whole = `Runs the App “${name}” and returns its results. ${description ?? ""}`.trim();
  return whole.slice(0, LONGEST_DESCRIPTION).replace(/[\ud800-\udbff]$/, "");
}

/** The run that an agent's call starts. */
export function prepareCall(workspace: Workspace, attempt: Attempt, call: AppCall): Promise<NewRun> {
  return childRunOf(workspace, attempt, {
    ...call.app,
    input: call.arguments,
    key: null,
    takesUp: call.takesUp,
    filesFor: (definition) => filesIn(workspace.db, definition, call.arguments),
  });
}

async function filesIn(db: Db, { name, input_schema }: AppDefinition, args: JsonObject): Promise<NewArtifact[]> {
  const files: NewArtifact[] = [];
  for (const field of input_schema) {
    const given = own(args, field.id) ?? null;
    if (field.type !== "file" || isBlank(given) || (Array.isArray(given) && given.length === 0)) continue;
    const content = await (field.multiple ? readMany(field, [given].flat()) : readOne(field, given));
    files.push(await newArtifact(db, field, requireFit(content, `${name} cannot take that as ${fieldName(field)}.`)));
  }
  return files;
}

async function readOne(field: FileField, given: unknown): Promise<Result<Content>> {
  const type = { ...typeOf(field), multiple: false };
  const file = toolFileSchema.safeParse(given).data;
  if (file) return contentFromToolFile(file, type);
  if (typeof given !== "string") return refused(wholeIssue(FILE.description));
  const isHandle = /^file:\S+$/.test(given.trim());
  return isHandle ? refused(wholeIssue(`There is no file with the handle ${given}.`)) : contentFromText(given, type);
}

/** As with uploads, one zip may be the whole answer, and a file that cannot be read is left to the stage that takes it. */
async function readMany(field: FileField, given: unknown[]): Promise<Result<Content>> {
  if (given.length > LIMITS.filesInAField) return refused(wholeIssue(TOO_MANY_FILES));
  const files: NamedBytes[] = [];
  for (const [index, each] of given.entries()) {
    const file = toolFileSchema.safeParse(each).data;
    if (file) {
      files.push(fromToolFile(file));
      continue;
    }
    const written = await readOne(field, each);
    if (!written.ok) return written;
    files.push(encodeContent(written.value, `${field.id}_${index + 1}`));
  }
  const zip = files.find(({ name }) => isZipName(name));
  if (zip && files.length > 1) return refused(wholeIssue(`Give ${zip.name} by itself, or else no zip.`));
  const bytes = zip?.bytes ?? (await packFiles(files));
  return ok({ format: "file", name: `${field.id}.zip`, mime: "application/zip", bytes });
}
