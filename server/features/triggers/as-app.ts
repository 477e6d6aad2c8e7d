import { z } from "zod";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { callableSkills, tablesReachedBy } from "../../../shared/app/reach.ts";
import { type Stage, stageName } from "../../../shared/app/stage.ts";
import { jsonValue } from "../../../shared/json.ts";
import { appsRunBy } from "../../../shared/kinds/registry.ts";
import { TRIGGER_KINDS, triggerSetupSchema } from "../../../shared/triggers/trigger.ts";
import { type Actor, byApp, Refusal, type Services } from "../../platform/rpc/index.ts";
import { namesOfUsers, openServiceAccount } from "../accounts/index.ts";
import { findApp, listAutomations, peopleBehind, requireApp, rightsOver } from "../apps/index.ts";
import { admitRun, appTree } from "../connects/index.ts";
import { unattendedSource } from "../runs/index.ts";
import { describeTables } from "../stored-tables/index.ts";
import { type PolledSetup, sourceOf } from "./sources/index.ts";

export const asAppQuerySchema = byApp.extend({
  pinned_version: z.int32().min(1).nullish(),
  kind: z.enum(TRIGGER_KINDS).optional().describe("Of a trigger. Left out for a schedule"),
  config: z.record(z.string(), jsonValue).optional().describe("Of a trigger. One that is unfinished is passed over"),
});

export const asAppSchema = z.object({
  editors: z.array(z.string()).describe("The names of the others who would see it and its runs"),
  lacks: z.array(z.string()).describe("What the App itself has no use of, and would need"),
  own_webhooks: z.int().describe("How many of your own webhooks would not be called for its runs"),
});

type Asker = Services & { actor: Actor };

/** How a schedule or a trigger would fare if it belonged to the App. */
export async function foreseeAsApp(
  asker: Asker,
  { app_id, pinned_version = null, kind, config }: z.output<typeof asAppQuerySchema>,
): Promise<z.output<typeof asAppSchema>> {
  const { db, actor, skills } = asker;
  const { id } = await requireApp(db, actor, app_id, "edit");
  const account = await openServiceAccount(db, id);
  const trigger = kind ?? "schedule";
  const source = await unattendedSource(asker, account, id, pinned_version, trigger);
  const { version: app_version, definition } = source;
  const run = { app_id: id, app_version, runner_id: id, trigger, definition, willRun: () => true } as const;
  const lacks = [(await admitRun(db, skills.describe(id), run)).error?.message];
  for (const app of await appTree(db, account, [source]))
    for (const stage of app.definition.stages)
      lacks.push(...(await lacksOfStage(asker, account, app.definition, stage)));

  const setup = triggerSetupSchema.safeParse({ kind, config }).data;
  if (setup && setup.kind !== "webhook") {
    const reason = await whyUnreadable(asker, account, setup);
    // What is wrong for anyone is a fault of its settings, which saving it will name.
    if (reason !== (await whyUnreadable(asker, actor, setup))) lacks.unshift(reason);
  }
  const others = (await peopleBehind(db, id)).filter((userId) => userId !== actor.id);
  const own = await listAutomations(asker, { app_id: id, owner_id: actor.id });
  return {
    own_webhooks: own.filter(({ kind, enabled }) => kind === "webhook" && enabled).length,
    editors: others.length > 0 ? await namesOfUsers(db, others) : [],
    lacks: [...new Set(lacks.filter((lack) => lack !== undefined))],
  };
}

export async function whyUnreadable(services: Services, owner: Actor, setup: PolledSetup): Promise<string | undefined> {
  try {
    await sourceOf(setup).check(services, owner);
    return undefined;
  } catch (error) {
    if (error instanceof Refusal) return error.message;
    throw error;
  }
}

/** It names only what the asker can see. */
async function lacksOfStage(
  { db, actor, skills }: Asker,
  account: Actor,
  definition: AppDefinition,
  stage: Stage,
): Promise<string[]> {
  const name = stageName(stage);
  const lacks = [];
  for (const { app_id } of appsRunBy(stage)) {
    const child = await findApp(db, account, app_id);
    if (child && rightsOver(child, account).run) continue;
    const seen = await findApp(db, actor, app_id);
    const remedy = child
      ? `only ${child.run_role} may run. Its owner can let everyone run it`
      : "not all of this App's editors may use. Its owner can share it with the team";
    lacks.push(`${name} runs ${seen ? `“${seen.name}”, which` : "an App that"} ${remedy}.`);
  }
  for (const { id, writes } of tablesReachedBy(definition, stage)) {
    if ((await describeTables(db, account)).some((table) => table.id === id && (table.can.write || !writes))) continue;
    const seen = (await describeTables(db, actor)).find((table) => table.id === id);
    const table = seen ? `the table “${seen.name}”, which` : "a table that";
    lacks.push(
      `${name} uses ${table} not all of this App's editors may ${writes ? "change" : "read"}. Its owner can share it.`,
    );
  }
  const known = skills.describe(account.id);
  for (const { id } of callableSkills(definition, stage, skills.describe(actor.id)))
    if (!known.some((skill) => skill.id === id))
      lacks.push(`${name} uses your skill “${id}”, which an admin has yet to approve for the team.`);
  return lacks;
}
