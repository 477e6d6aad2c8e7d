import { z } from "zod";
import { importNeedSchema } from "../../../shared/app/import-needs.ts";
import { outlineOf } from "../../../shared/app/outline.ts";
import type { Problem } from "../../../shared/app/problem.ts";
import { neededConnects, neededSkills } from "../../../shared/app/stage-skills.ts";
import { isError, isLatent, validate } from "../../../shared/app/validate.ts";
import { own, sameJson } from "../../../shared/json.ts";
import type { Variables } from "../../../shared/variables.ts";
import { inTransaction, newId } from "../../platform/db/index.ts";
import { issueSchema, Refusal } from "../../platform/rpc/index.ts";
import { changeVariables } from "../variables/index.ts";
import type { Caller, FeatureCaller } from "./access.ts";
import { capabilitiesFor } from "./app-capabilities.ts";
import { type AppReply, cardSchema, getApp } from "./app-reply.ts";
import { insertVersions } from "./create-app.ts";
import { type ImportPlan, issueWithin, type Placed, planImport, readImport } from "./import-plan.ts";
import { invalid, savingErrors } from "./versions/save-version.ts";

const CREATED = { source: "new", summary: "Created the App" } as const;

/** Makes the App, its copied children and the variables that were given, or none of them. */
export async function importApp(caller: FeatureCaller, body: unknown): Promise<AppReply> {
  const request = readImport(body);
  if (!request.ok) throw invalid(request.issues);
  return inTransaction(caller.db, async (db) => {
    const within = { ...caller, db };
    const plan = await planImport(within, request.value);
    if (plan.issues.length > 0) throw invalid(plan.issues);
    await insertCopies(within, plan);
    const problems = await problemsOf(within, plan);
    if (problems.length > 0) throw invalid(problems);
    await addVariables(within, request.value.variables);
    const id = newId("app");
    await insertVersions(within, id, [plan.root], CREATED);
    return getApp(within, id);
  });
}

/** They are stored before they are checked, since each is checked against the Apps that it runs. */
async function insertCopies(caller: Caller, { copies }: ImportPlan): Promise<void> {
  for (const { id, versions } of copies)
    await insertVersions(
      caller,
      id,
      versions.map(({ definition }) => definition),
      CREATED,
    );
}

/** An import never changes one that is there, since other Apps use it. */
async function addVariables(caller: FeatureCaller, given: Variables): Promise<void> {
  if (Object.keys(given).length === 0) return;
  if (caller.actor.role !== "admin")
    throw new Refusal("forbidden", "Only an admin can add a variable. Import the App without, and ask one to add it.");
  await changeVariables(caller, (before) => {
    const [taken] = Object.entries(given).find(([name, value]) => !sameJson(own(before, name) ?? value, value)) ?? [];
    if (taken === undefined) return { ...before, ...given };
    throw new Refusal("conflict", `The variable ${taken} has another value already. Import the App without it.`);
  });
}

function definitionsOf({ root, copies }: ImportPlan): Placed[] {
  return [{ path: "", definition: root }, ...copies.flatMap(({ versions }) => versions)];
}

/** What was a version on another server may come with latent errors. */
async function problemsOf(caller: Caller, plan: ImportPlan): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const { path, definition } of definitionsOf(plan)) {
    const found = (await savingErrors(caller, definition)).filter((problem) => !isLatent(problem));
    problems.push(...found.map((problem) => issueWithin(path, definition.name, problem)));
  }
  return problems;
}

async function warningsOf(caller: Caller, plan: ImportPlan, given: Variables): Promise<Problem[]> {
  const warnings: Problem[] = [];
  for (const { path, definition } of definitionsOf(plan)) {
    const known = await capabilitiesFor(caller, definition);
    const found = validate(definition, { ...known, variables: { ...given, ...known.variables } }).filter(
      (problem) => !isError(problem) || isLatent(problem),
    );
    warnings.push(...found.map((problem) => issueWithin(path, definition.name, problem)));
  }
  return warnings;
}

const issuesSchema = z.array(issueSchema.extend({ code: z.string().optional() }));

export const importCheckSchema = z.object({
  /** Null for a document that does not have the shape of an App. */
  app: cardSchema.nullable(),
  skills: z.array(z.object({ id: z.string(), installed: z.boolean() })),
  connects: z.array(z.object({ id: z.string(), known: z.boolean() })),
  needs: z.array(importNeedSchema),
  /** These stop the import. Warnings do not. */
  problems: issuesSchema,
  warnings: issuesSchema,
});
type ImportCheck = z.output<typeof importCheckSchema>;

/** What importing `body` would meet on this server. It creates nothing. */
export async function checkImport(caller: Caller, body: unknown): Promise<ImportCheck> {
  const request = readImport(body);
  if (!request.ok) return { app: null, skills: [], connects: [], needs: [], problems: request.issues, warnings: [] };
  const plan = await planImport(caller, request.value);
  const { skills } = caller.capabilities;
  const definitions = definitionsOf(plan).map(({ definition }) => definition);
  const skillIds = new Set(definitions.flatMap((definition) => neededSkills(definition, skills)));
  const connects = definitions.flatMap((definition) => neededConnects(definition, skills));
  return {
    app: { name: plan.root.name, ...outlineOf(plan.root) },
    skills: [...skillIds].map((id) => ({ id, installed: skills.some((skill) => skill.id === id) })),
    connects: [...new Map(connects.map((connect) => [connect.id, connect])).values()],
    needs: plan.needs,
    problems: plan.issues.length > 0 ? plan.issues : await rehearse(caller, plan),
    warnings: await warningsOf(caller, plan, request.value.variables),
  };
}

async function rehearse(caller: Caller, plan: ImportPlan): Promise<Problem[]> {
  if (plan.copies.length === 0) return problemsOf(caller, plan);
  const db = await caller.db.startTransaction().execute();
  try {
    await insertCopies({ ...caller, db }, plan);
    return await problemsOf({ ...caller, db }, plan);
  } finally {
    await db.rollback().execute();
  }
}
