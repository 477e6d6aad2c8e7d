import { z } from "zod";
import { own, sameJson } from "../../../shared/json.ts";
import { noSuchVariable, variableNameSchema, variablesSchema, variableValueSchema } from "../../../shared/variables.ts";
import type { Db } from "../../platform/db/index.ts";
import { type Actor, adminRoute, memberRoute, Refusal, router, type Services } from "../../platform/rpc/index.ts";
import { changeVariables, readVariables } from "./variables.ts";

const PARTS = ["stages", "checks", "trigger", "webhook"] as const;

/** Something of an App that names these variables. */
export interface VariableUse {
  app_id: string;
  part: (typeof PARTS)[number];
  names: string[];
}

declare module "../../platform/rpc/feature.ts" {
  interface Feature {
    variableUses?(db: Db): Promise<VariableUse[]>;
    /** Of those among these Apps that are not archived. One that the actor cannot see has none. */
    appNames?(db: Db, actor: Actor, ids: string[]): Promise<{ id: string; name: string | null }[]>;
  }
}

const usesSchema = z.object({
  name: z.string(),
  apps: z.array(z.object({ id: z.string(), name: z.string(), parts: z.array(z.enum(PARTS)) })),
  other_apps: z.int().describe("How many more use it, which are not shared with you"),
});

async function listUses({ db, features }: Services, actor: Actor): Promise<z.output<typeof usesSchema>[]> {
  const uses = (await Promise.all(features.map((feature) => feature.variableUses?.(db) ?? []))).flat();
  const ids = uses.map(({ app_id }) => app_id);
  const apps = (await Promise.all(features.map((feature) => feature.appNames?.(db, actor, ids) ?? []))).flat();
  const byName = new Map<string, Map<string, Set<VariableUse["part"]>>>();
  for (const { app_id, part, names } of uses) {
    for (const name of names) {
      const users = byName.get(name) ?? new Map<string, Set<VariableUse["part"]>>();
      byName.set(name, users.set(app_id, (users.get(app_id) ?? new Set<VariableUse["part"]>()).add(part)));
    }
  }
  const variables = await readVariables(db);
  return (
    [...byName]
      .map(([name, users]) => {
        const using = apps.filter(({ id }) => users.has(id));
        const seen = using.flatMap((app) =>
          app.name === null ? [] : { id: app.id, name: app.name, parts: [...(users.get(app.id) ?? [])] },
        );
        return { name, apps: seen, other_apps: using.length - seen.length };
      })
      // The name of one that does not exist is a part of a definition, and so as private as its App.
      .filter(
        ({ name, apps: seen, other_apps }) => seen.length > 0 || (other_apps > 0 && Object.hasOwn(variables, name)),
      )
      .sort((a, b) => a.name.localeCompare(b.name))
  );
}

const byName = z.strictObject({ name: variableNameSchema });

export const variablesRouter = router({
  list: memberRoute("GET", "/api/variables", "Read the workspace's variables", { token: ["read"] })
    .output(variablesSchema)
    .query(({ ctx }) => readVariables(ctx.db)),

  replace: adminRoute("PUT", "/api/variables", "Replace all the variables", { body: "variables" })
    .input(z.object({ variables: variablesSchema }))
    .output(variablesSchema)
    .mutation(({ ctx, input }) => changeVariables(ctx, () => input.variables)),

  set: adminRoute("PUT", "/api/variables/:name", "Add or change one variable")
    .input(
      byName.extend({
        value: variableValueSchema,
        previous: variableValueSchema
          .nullable()
          .optional()
          .describe("What you take it to be, or null for a new one. If it is not, the change is refused with 409"),
      }),
    )
    .output(variablesSchema)
    .mutation(({ ctx, input: { name, value, previous } }) =>
      changeVariables(ctx, (before) => {
        const now = own(before, name) ?? null;
        if (previous === undefined || sameJson(previous, now)) return { ...before, [name]: value };
        if (previous === null) throw new Refusal("conflict", `There is a variable called ${name} already.`);
        const what = now === null ? `removed ${name}` : `changed ${name} to “${now}”`;
        throw new Refusal("conflict", `Someone has ${what} meanwhile, so yours was not saved.`);
      }),
    ),

  remove: adminRoute("DELETE", "/api/variables/:name", "Remove one variable")
    .input(byName)
    .output(variablesSchema)
    .mutation(({ ctx, input: { name } }) =>
      changeVariables(ctx, (before) => {
        if (!Object.hasOwn(before, name)) throw new Refusal("not_found", noSuchVariable(name, before));
        return Object.fromEntries(Object.entries(before).filter(([other]) => other !== name));
      }),
    ),

  uses: memberRoute("GET", "/api/variable-uses", "List the Apps that use each variable", { token: ["read"] })
    .output(z.array(usesSchema))
    .query(({ ctx }) => listUses(ctx, ctx.actor)),
});
