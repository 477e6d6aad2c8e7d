import { z } from "zod";
import { COPY, type ImportNeed, importNeedSchema } from "../../../../shared/app/import-needs.ts";
import { describeIssue } from "../../../../shared/result.ts";
import { typedValue } from "../../../../shared/variables.ts";
import { StartupError } from "../../../platform/config/index.ts";
import { savedAppSchema } from "./app-file.ts";
import { readJsonObject } from "./local-files.ts";
import { findApp, Remote } from "./remote.ts";
import { tell } from "./terminal.ts";

const optionsSchema = z.object({
  replace: z.array(z.string()).default([]),
  variable: z.array(z.string()).default([]),
  force: z.boolean().default(false),
});

const checkSchema = z.object({ needs: z.array(importNeedSchema) });

/** As NEW, for a reviewer who is only taken out. */
const NOBODY = "none";

const QUESTIONS: Record<ImportNeed["kind"], (id: string) => [lack: string, answer: string]> = {
  reviewer: (id) => [`the reviewer ${id}`, `--replace ${id}=EMAIL, a group's id or ${NOBODY}`],
  group: (id) => ["a group of reviewers", `--replace ${id}=GROUP_ID, an email or ${NOBODY}`],
  app: (id) => ["an App that is not in the file", `--replace ${id}=APP`],
  table: (id) => ["a stored table", `--replace ${id}=TABLE_ID`],
  variable: (id) => [`the variable ${id}`, `--variable ${id}=VALUE, if you are an admin`],
};

export async function importFile(file: string, given: unknown): Promise<number> {
  const options = optionsSchema.parse(given);
  const document = await readJsonObject(file);
  const remote = new Remote();
  const replacements: Record<string, string | null> = {};
  for (const [from, to] of pairsOf("--replace as OLD=NEW", options.replace)) {
    const isApp = from.startsWith("app_") && to !== COPY;
    replacements[from] = isApp ? await findApp(remote, to) : to === NOBODY ? null : to;
  }
  const variables = Object.fromEntries(
    pairsOf("--variable as NAME=VALUE", options.variable).map(([name, text]) => [name, typedValue(text)]),
  );
  const body = { ...document, replacements, variables };

  const { needs } = await remote.json(checkSchema, "POST", "/api/apps/check", body);
  const open = needs.filter(({ is_open, is_required }) => is_open && (is_required || !options.force));
  if (open.length > 0) {
    tell("Nothing was imported, since this workspace lacks:");
    for (const { kind, id, used_by } of open) {
      const [lack, answer] = QUESTIONS[kind](id);
      tell(`  ${lack}, for ${used_by.join(", ")}. Add ${answer}.`);
    }
    if (!open.some(({ is_required }) => is_required)) tell("To import it all the same and mend it later, add --force.");
    return 1;
  }

  const app = await remote.json(savedAppSchema, "POST", "/api/apps/import", body);
  for (const warning of app.warnings) tell(`warning: ${describeIssue(warning)}`);
  for (const { name, replacement } of needs.filter(({ has_copy }) => has_copy))
    tell(replacement === COPY ? `Created the child App ${name}.` : `As ${name}, it runs ${replacement}.`);
  tell(`Created: ${app.name} v${app.version}, at ${remote.origin}/apps/${app.id}`);
  console.log(app.id);
  return 0;
}

function pairsOf(form: string, pairs: string[]): [string, string][] {
  return pairs.map((pair) => {
    const [, key, value = ""] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (!key) throw new StartupError(`Write ${form}, not “${pair}”.`);
    return [key, value];
  });
}
