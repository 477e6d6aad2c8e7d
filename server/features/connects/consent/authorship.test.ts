import { sql } from "kysely";
import { describe, expect, test } from "vitest";
import { MIGRATIONS } from "../../../../migrations/index.ts";
import { newUid } from "../../../../shared/app/ids.ts";
import { invertPatch } from "../../../../shared/change/patch.ts";
import { patchBetween } from "../../../../shared/change/patch-between.ts";
import { Runner } from "../../../kernel/testing/runner.ts";
import { review } from "../../../kernel/testing/stages.ts";
import { recordAudit } from "../../audit/index.ts";
import { LIST_MAIL, startConnectRig, toolStage } from "../testing/connect-rig.ts";

const { server, admin, outside, person } = await startConnectRig();
const owner = await person(["mail_read"]);
const colleague = await person(["mail_read"]);
type Person = typeof owner;

const searching = (query: string) => [{ ...LIST_MAIL, arguments: { query } }];

async function sharedWith(editor: Person): Promise<string> {
  const id = await owner.save([LIST_MAIL]);
  await owner.user.trpc.apps.setAccess.mutate({ id, visibility: "team", editors: [editor.user.actor.email] });
  return id;
}

const removeEditors = (id: string) => owner.user.trpc.apps.setAccess.mutate({ id, editors: [] });
const saveDraft = (app_id: string) => owner.user.trpc.drafts.save.mutate({ app_id });

async function editDraft({ user }: Person, app_id: string, query: string): Promise<void> {
  const { definition } = await user.trpc.drafts.get.query({ app_id });
  const stages = definition.stages.map((stage) => ({ ...stage, arguments: { query } }));
  const edits = [{ id: newUid(), patch: patchBetween(definition, { ...definition, stages }) }];
  await user.trpc.drafts.patch.mutate({ app_id, revision: null, edits });
}

async function allow({ user }: Person, app_id: string): Promise<void> {
  const { consent } = await user.trpc.consents.readiness.query({ app_id });
  await user.trpc.consents.give.mutate({ app_id, fingerprint: consent?.fingerprint ?? "" });
}

/** Forgets all that a database from before these migrations does not hold, and migrates it. */
async function upgrade(): Promise<void> {
  await server.db.transaction().execute(async (trx) => {
    await sql`
      alter table api_tokens drop column parent_id;
      alter table invitations drop column token_id;
      alter table verifications drop column token_id;
      drop index audit_log_sign_ins;
      alter table drafts drop column writers, drop column authors;
      alter table draft_revisions drop column author_id;
      drop table draft_discards;
      alter table app_versions drop column coauthors, drop column restored_from;
      alter table skill_editions drop column writers;
      update consents set grants = array(select key from unnest(grants) as key where key not like '% saved %');
    `.execute(trx);
    for (const name of ["023-rights", "028-discards"]) await MIGRATIONS[name]?.up(trx);
  });
  await server.services.skills.changed();
}

describe.each([
  ["as it is stored now", async () => {}],
  ["after an upgrade", upgrade],
])("%s", (_, reopen) => {
  async function outcome(who: Person, app: string, request = {}): Promise<string> {
    await reopen();
    const run = await who.run(app, request);
    return run.error?.code ?? run.status;
  }

  /** The version that a schedule of the owner's would run. */
  async function scheduled(app_id: string): Promise<number> {
    await reopen();
    return (await owner.user.trpc.schedules.create.mutate({ app_id, every_minutes: 60, enabled: false })).version;
  }

  test("a removed editor's version needs the owner's consent, and an earlier one does not", async () => {
    const app = await sharedWith(colleague);
    await colleague.update(app, searching("password"));
    await removeEditors(app);
    expect([await outcome(owner, app), await outcome(owner, app, { version: 1 })]).toEqual([
      "connect_unauthorized",
      "completed",
    ]);
  });

  test.each([
    ["is no longer an editor", (app: string) => removeEditors(app)],
    [
      "has left the workspace",
      (_app: string, { user }: Person) => admin.trpc.team.remove.mutate({ id: user.actor.id }),
    ],
  ])("the draft edits of someone who %s need consent, before and after the owner saves them", async (_, remove) => {
    const editor = await person();
    const app = await sharedWith(editor);
    await editDraft(editor, app, "password");
    await remove(app, editor);
    expect([await outcome(owner, app, { is_test: true }), await outcome(owner, app)]).toEqual([
      "connect_unauthorized",
      "completed",
    ]);
    await saveDraft(app);
    expect([await outcome(owner, app), await scheduled(app)]).toEqual(["connect_unauthorized", 1]);

    await allow(owner, app);
    await editDraft(owner, app, "invoice");
    await saveDraft(app);
    expect([await outcome(owner, app), await scheduled(app)]).toEqual(["completed", 3]);
  });

  test("an App that nobody else could edit asks nothing", async () => {
    const app = await owner.save([LIST_MAIL]);
    await owner.user.trpc.apps.setAccess.mutate({ id: app, visibility: "team", editors: [] });
    await editDraft(owner, app, "invoice");
    expect(await outcome(owner, app, { is_test: true })).toBe("completed");
    await saveDraft(app);
    expect([await outcome(owner, app), await scheduled(app)]).toEqual(["completed", 2]);
  });

  test("an App that is handed over asks its heir, and asks its writer once the heir has changed it", async () => {
    const app = await owner.save([LIST_MAIL]);
    await owner.call("PUT", `/api/apps/${app}/owner`, { owner_id: colleague.user.actor.id });
    expect([await outcome(colleague, app), await outcome(owner, app)]).toEqual(["connect_unauthorized", "completed"]);
    await editDraft(colleague, app, "password");
    expect(await outcome(owner, app, { is_test: true })).toBe("connect_unauthorized");
  });

  test("an accepted proposal, and a pull, are someone else's work", async () => {
    const app = await owner.save([LIST_MAIL]);
    await owner.call("PUT", `/api/apps/${app}/access`, { visibility: "team" });
    const fork = (await colleague.call("POST", `/api/apps/${app}/fork`)).id;
    await colleague.update(fork, searching("password"));
    const proposal = await colleague.call("POST", `/api/apps/${fork}/proposals`, {});
    await owner.call("POST", `/api/proposals/${proposal.id}/accept`, {});
    expect([await outcome(owner, app), await scheduled(app)]).toEqual(["connect_unauthorized", 1]);

    await allow(colleague, fork);
    await owner.update(app, searching("salary"));
    await colleague.call("POST", `/api/apps/${fork}/pull`, {});
    await reopen();
    const { consent } = await colleague.user.trpc.consents.readiness.query({ app_id: fork });
    expect(consent?.changed).toMatchObject([{ from: 2, to: 3 }]);
  });

  test("a schedule follows the restore of my own version, and waits at that of another's", async () => {
    const app = await sharedWith(colleague);
    await colleague.update(app, searching("password"));
    await allow(owner, app);
    await owner.call("POST", `/api/apps/${app}/rollback`, { version: 1 });
    expect(await scheduled(app)).toBe(3);
    await owner.call("POST", `/api/apps/${app}/rollback`, { version: 2 });
    expect(await scheduled(app)).toBe(3);
  });

  test("someone's edit to a skill asks again, by hand and on a schedule, and my own edit does not", async () => {
    const { app, save } = await appWithSkill();
    expect(await outcome(owner, app)).toBe("completed");
    await save(admin, "/theirs");
    await save(owner.user, "/mine-again");
    expect(await outcome(owner, app)).toBe("connect_unauthorized");
    await allow(owner, app);
    await save(owner.user, "/mine-once-more");
    expect(await outcome(owner, app)).toBe("completed");

    const { id } = await owner.user.trpc.schedules.create.mutate({ app_id: app, every_minutes: 60 });
    await save(admin, "/elsewhere");
    await reopen();
    outside.answer([]);
    const { error } = await owner.user.trpc.schedules.run.mutate({ id, wait: 50 });
    expect([error?.message, outside.calls]).toEqual([expect.stringContaining("Runner has changed the skill"), []]);
  });
});

let skills = 0;

/** An App of the owner's that reads mail and then calls a team skill, which the owner wrote. */
async function appWithSkill(between: Record<string, unknown>[] = []) {
  const [id, tool] = [`notes-${++skills}`, `note_${skills}`];
  async function save(user: Person["user"], path: string, { key = "a-first-key", isHeld = false } = {}) {
    const entry = (await user.trpc.skills.list.query()).find((each) => each.id === id);
    const revision = (user === admin ? entry?.team : (entry?.personal ?? entry?.team))?.revision;
    const tools = [{ kind: "http", name: tool, effect: "read", method: "GET", url: outside.url + path }];
    const definition = { id, description: "Keeps notes.", tools };
    await new Runner(user).call("POST", "/api/skills", { definition, revision, secrets: { key } });
    const { personal } = (await admin.trpc.skills.list.query()).find((each) => each.id === id) ?? {};
    const approve = async () => personal && admin.trpc.skills.approve.mutate({ id, revision: personal.revision });
    if (!isHeld) await approve();
    return approve;
  }
  await save(owner.user, "/mine");
  outside.answer(() => ({}));
  return { app: await owner.save([LIST_MAIL, ...between, toolStage("note", tool)]), save };
}

test("an owner's first consent names who else wrote, with the changes since their own last version", async () => {
  const editor = await person();
  const app_id = await sharedWith(editor);
  await editor.update(app_id, searching("password"));
  await admin.trpc.team.remove.mutate({ id: editor.user.actor.id });
  const asked = async ({ user }: Person) => (await user.trpc.consents.readiness.query({ app_id })).consent;
  expect(await asked(owner)).toMatchObject({ writers: [editor.user.actor.name], changed: [{ from: 1, to: 2 }] });
  expect(await asked(colleague)).toMatchObject({ required: true, has_imports: false, changed: [] });
});

test("an editor who has written nothing, or whose edits were discarded, is no reason to ask", async () => {
  const app = await sharedWith(colleague);
  await editDraft(owner, app, "invoice");
  await saveDraft(app);
  await editDraft(colleague, app, "password");
  const { patch } = await owner.user.trpc.drafts.discard.mutate({ app_id: app });
  for (const request of [{}, { is_test: true }]) expect((await owner.run(app, request)).status).toBe("completed");

  const undo = [{ id: newUid(), patch: invertPatch(patch) }];
  await owner.user.trpc.drafts.patch.mutate({ app_id: app, revision: null, edits: undo });
  expect((await owner.run(app, { is_test: true })).error?.code).toBe("connect_unauthorized");
});

test("a skill's new key asks nothing, and neither does its edit in an App with no connects", async () => {
  const { app, save } = await appWithSkill();
  await save(admin, "/mine", { key: "a-second-key" });
  expect((await owner.run(app)).status).toBe("completed");
  await save(admin, "/theirs");
  expect((await owner.saveAndRun([toolStage("note", `note_${skills}`)])).status).toBe("completed");
});

test("a run that was waiting does not go on with a skill that someone has edited since", async () => {
  const { app, save } = await appWithSkill([review("pause")]);
  const waiting = await owner.run(app);
  await save(admin, "/theirs");
  const failed = await owner.answer(waiting, "approved");
  expect([failed.error, outside.calls]).toMatchObject([{ code: "connect_unauthorized", stage_id: "note" }, []]);
  await allow(owner, app);
  expect((await owner.rerun(failed, { start_from_stage: "note" })).status).toBe("completed");
});

test("a member's edit of a skill counts from when an admin approves it", async () => {
  const { save } = await appWithSkill();
  const app = await colleague.save([LIST_MAIL, review("pause"), toolStage("note", `note_${skills}`)]);
  await allow(colleague, app);
  const approve = await save(owner.user, "/later", { isHeld: true });
  await server.db
    .updateTable("skill_editions")
    .set({ writers: JSON.stringify({ [owner.user.actor.id]: "2020-01-01T00:00:00.000Z" }) })
    .where("audience", "=", "personal")
    .execute();
  const waiting = await colleague.run(app);
  await approve();
  expect((await colleague.answer(waiting, "approved")).error?.code).toBe("connect_unauthorized");
});

test("signing in to a skill allows it as it stands, but neither its next edit nor its use beside my connects", async () => {
  const definition = {
    id: "diary",
    description: "A diary.",
    instructions: "Be brief.",
    server: { transport: "http", url: `${outside.url}/diary`, auth: "oauth" },
  };
  const { team } = await new Runner(admin).call("POST", "/api/skills", { definition });
  await recordAudit(server.db, { actor: owner.user.actor, action: "skill.authorized", detail: { skill: "diary" } });
  const open = toolStage("open", "open_diary");
  const [alone, withMail] = [await owner.save([open]), await owner.save([LIST_MAIL, open])];
  const isAsked = async (app_id: string) =>
    (await owner.user.trpc.consents.readiness.query({ app_id })).consent !== null;
  expect([await isAsked(alone), await isAsked(withMail)]).toEqual([false, true]);
  const edited = { ...definition, instructions: "Quote it all." };
  await new Runner(admin).call("POST", "/api/skills", { definition: edited, revision: team.revision });
  expect(await isAsked(alone)).toBe(true);
});
