import { sql } from "kysely";
import { z } from "zod";
import { splitPath } from "../../../shared/run/path.ts";
import { nameInWords } from "../../../shared/team/directory.ts";
import { type GateRow, gatesView, type RunRow, runsView, stageIdIn } from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { type Actor, invalidAt, memberRoute, Refusal, router } from "../../platform/rpc/index.ts";
import { auditedApp, editorIdsOf } from "../apps/index.ts";
import { recordAudit } from "../audit/index.ts";
import { findPeople, loadDirectory, requireNames } from "../groups/index.ts";
import { aboutRun, requireGate } from "../runs/index.ts";
import { idsByRun, type Pass, reassign } from "./reassign.ts";
import { holdersOf, isRunnerAllowed, lastResorts, starterOf, TO_THE_RUNNER } from "./routing.ts";

const placeShape = { id: z.string(), gate: z.string() };

const reviewersSchema = z.object({
  named: z.array(z.string()).describe("The names of the people and groups that it is for"),
  stand_in: z.enum(["heir", "editors", "admins", "nobody"]).nullable().describe("Who has it in their place"),
  passes: z
    .array(z.object({ at: z.string(), by: z.string().nullable(), to: z.array(z.string()), keep: z.boolean() }))
    .describe("Each time that it was passed on. `by` is null where its time had come"),
  next_pass: z.object({ at: z.string(), to: z.array(z.string()) }).nullable(),
  may_pass_to: z.array(z.string()).describe("The addresses and group ids that you can pass it on to"),
  is_own_work: z.boolean().describe("You started the run, and so may not review it"),
  must_keep: z.boolean().describe("Whether you can only add to its reviewers"),
  others: z.int().describe("How many other items of this review `all` would pass on with it"),
});

const passSchema = z.strictObject({
  ...placeShape,
  to: z.array(z.string().max(254)).min(1, "Choose whom to pass it on to.").max(100).describe("Addresses and group ids"),
  keep: z.boolean().optional().describe("Those who have it keep it too"),
  all: z.boolean().optional().describe("Also the review's other items that wait for the same people"),
});

interface Place {
  gate: GateRow;
  run: RunRow;
}

/**
 * Whom someone who can open a review may pass it to. A runner who could neither answer it nor change its stage must
 * not pick their own reviewer, so they can only bring in those who would stand in anyway.
 */
async function choicesOf(db: Db, actor: Actor, { gate, run }: Place): Promise<{ names: string[]; mustKeep: boolean }> {
  if (gate.kind !== "review" || gate.status !== "pending") return { names: [], mustKeep: false };
  const routing = gate.routing ?? TO_THE_RUNNER;
  const { members, groups } = await loadDirectory(db);
  const barred = (await isRunnerAllowed(db, run, routing)) ? undefined : starterOf(run);
  const people = members.filter(({ id }) => id !== barred);
  const manned = groups.filter((group) => group.members.some(({ id }) => id !== barred)).map(({ id }) => id);
  if (actor.id !== barred || (await editorIdsOf(db, run.app_id)).includes(actor.id))
    return { names: [...manned, ...people.map(({ email }) => email)], mustKeep: false };
  const { editors, admins } = await lastResorts(db, run);
  const next = routing.pass_on?.to ?? [];
  const trusted = people.filter(({ id, email }) => editors.includes(id) || admins.includes(id) || next.includes(email));
  return { names: [...manned.filter((id) => next.includes(id)), ...trusted.map(({ email }) => email)], mustKeep: true };
}

async function readReviewers(db: Db, actor: Actor, place: Place): Promise<z.output<typeof reviewersSchema>> {
  const { gate, run } = place;
  const routing = gate.routing ?? TO_THE_RUNNER;
  const directory = await loadDirectory(db);
  const inWords = (names: string[]): string[] => names.map((name) => nameInWords(name, directory));
  const { names, mustKeep } = await choicesOf(db, actor, place);
  const holders = holdersOf(routing).names;
  const addsSomeone = routing.pass_on?.to.some((name) => !holders.includes(name));
  const next = gate.status === "pending" && addsSomeone ? routing.pass_on : undefined;
  return {
    named: inWords(holders),
    stand_in: gate.stand_in,
    passes: routing.passes.map((pass) => ({ ...pass, to: inWords(pass.to) })),
    next_pass: next ? { at: next.at, to: inWords(next.to) } : null,
    may_pass_to: names,
    is_own_work: actor.id === starterOf(run) && !(await isRunnerAllowed(db, run, routing)),
    must_keep: mustKeep,
    others: names.length > 0 ? (await withOtherItems(db, place)).filter(({ id }) => id !== gate.id).length : 0,
  };
}

/** Whoever may pass one of these on may pass them all on, since they have the same runner and reviewers. */
function withOtherItems(db: Db, { gate, run }: Place): Promise<Pick<GateRow, "id" | "run_id">[]> {
  return db
    .selectFrom(gatesView)
    .innerJoin(runsView, "runs.id", "gates.run_id")
    .select(["gates.id", "run_id"])
    .where((eb) => eb.and({ "gates.root_run_id": gate.root_run_id, "gates.status": "pending", kind: "review" }))
    .where(stageIdIn("stage_id"), "=", splitPath(gate.stage_id).id)
    .where(
      sql<boolean>`app_lineage = ${run.app_lineage}::text[] and app_version is not distinct from ${run.app_version}`,
    )
    .where(sql<boolean>`reviewer_ids = ${gate.reviewer_ids}::text[]`)
    .orderBy("runs.created_at")
    .execute();
}

async function passOn(db: Db, actor: Actor, request: z.output<typeof passSchema>): Promise<{ passed: string[] }> {
  const place = await requireGate(db, actor, request.id, request.gate);
  const { gate, run } = place;
  if (gate.kind !== "review") throw invalidAt("gate", "Only a review can be passed on.");
  if (gate.status !== "pending") throw noLongerWaiting();
  const to = await requireNames(db, "to", request.to);
  const { names, mustKeep } = await choicesOf(db, actor, place);
  const unfit = to.find((name) => !names.includes(name));
  if (unfit !== undefined) throw await refusalOf(db, run, unfit);
  const pass: Pass = { at: new Date().toISOString(), by: actor.name, to, keep: mustKeep || request.keep === true };
  const gates = request.all ? await withOtherItems(db, place) : [gate];
  return db.transaction().execute(async (trx) => {
    const passed: string[] = [];
    for (const [runId, ids] of idsByRun(gates))
      for (const { id } of await reassign(trx, runId, ids, pass)) passed.push(id);
    if (passed.length === 0) throw noLongerWaiting();
    const directory = await loadDirectory(trx);
    const told = to.map((name) => directory.groups.find(({ id }) => id === name)?.name ?? name);
    const detail = { run: run.id, to: told, reviews: passed.length };
    await recordAudit(trx, { actor, action: "app.review_passed_on", app: auditedApp(run.app_id), detail });
    return { passed };
  });
}

async function refusalOf(db: Db, run: RunRow, name: string): Promise<Refusal> {
  const called = nameInWords(name, await loadDirectory(db));
  const people = await findPeople(db, [name]);
  if (people.length === 0) return invalidAt("to", `The group ${called} is empty.`);
  if (people.every(({ id }) => id === starterOf(run)))
    return invalidAt("to", `Passing it to ${called} would leave it to whoever started the run, who may not review it.`);
  const rule = "You can pass a review of your own run only to the App's editors, the admins, or those next in line.";
  return new Refusal("forbidden", rule);
}

function noLongerWaiting(): Refusal {
  return new Refusal("conflict", "This is no longer waiting, so it was not passed on.");
}

const GATE = "/api/app-executions/:id/gates/:gate";

export const reviewersRouter = router({
  get: memberRoute("GET", `${GATE}/reviewers`, "Read whom a review is for, and how it came to them", {
    token: ["read", aboutRun("id")],
  })
    .input(z.object(placeShape))
    .output(reviewersSchema)
    .query(async ({ ctx: { db, actor }, input }) =>
      readReviewers(db, actor, await requireGate(db, actor, input.id, input.gate)),
    ),

  // It shows a run's data to someone new, which a token that only starts runs must not do.
  passOn: memberRoute("POST", `${GATE}/pass-on`, "Pass a review on", { token: ["write", aboutRun("id")] })
    .input(passSchema)
    .output(z.object({ passed: z.array(z.string()).describe("The ids of the gates") }))
    .mutation(({ ctx, input }) => passOn(ctx.db, ctx.actor, input)),
});
