import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { AppDefinition } from "../../../../shared/app/definition.ts";
import type { Edit } from "../../../../shared/change/draft-protocol.ts";
import { renameField } from "../../../../shared/change/rename.ts";
import {
  addAgent,
  dropStage,
  editGoal,
  goalOf,
  setStage,
  stageOf,
} from "../../../../shared/change/testing/sample-app.ts";
import { LIMITS } from "../../../../shared/limits.ts";
import { startTestServer, type TestServer } from "../../../entry/http/testing/test-server.ts";
import type { TestUser } from "../../../entry/http/testing/test-user.ts";
import { pruneExpired } from "../../retention/index.ts";
import { PATCHES_KEPT } from "./draft.ts";
import { createSharedDraft } from "./testing/shared-draft.ts";

let server: TestServer;
let owner: TestUser;

beforeAll(async () => {
  server = await startTestServer({}, { worker: false });
  owner = await server.addUser();
});
afterAll(() => server.close());

const refusal = (code: string): object => ({ data: { refusal: { code } } });

describe("patches", () => {
  test("sent at once by many editors all land, each once", async () => {
    const draft = await createSharedDraft(owner);
    const marks = [..."①②③④⑤⑥"];
    const edits = await Promise.all(marks.map((mark) => draft.prepare(editGoal("find", (goal) => goal + mark))));
    await Promise.all([...edits, ...edits].map((edit) => draft.send([edit])));
    const { definition, revision } = await draft.read();
    expect([...goalOf(definition, "find")].filter((character) => marks.includes(character)).sort()).toEqual(marks);
    expect(revision).toBe(marks.length);
  });

  test("that close a cycle are refused, and the rest of their batch is taken", async () => {
    const draft = await createSharedDraft(owner);
    const gestures = [
      setStage("enrich", { after: ["count"] }),
      setStage("count", { after: ["enrich"] }),
      addAgent("x"),
    ];
    const edits = await Promise.all(gestures.map(draft.prepare));
    expect(await draft.send(edits, 0)).toMatchObject({
      refused: [{ id: edits[1]?.id, message: expect.stringContaining("cycle") }],
      news: { kind: "revisions", revisions: [{ edit_id: edits[0]?.id }, { edit_id: edits[2]?.id }] },
    });
  });

  test("with text that Postgres refuses are stored and broadcast alike", async () => {
    const draft = await createSharedDraft(owner);
    const { news } = await draft.send([await draft.prepare(setStage("find", { goal: "a\0b\ud800" }))], 0);
    expect(news).toMatchObject({ revisions: [{ patch: [{ after: "a\ufffdb\ufffd" }] }] });
    expect(goalOf((await draft.read()).definition, "find")).toBe("a\ufffdb\ufffd");
  });

  test("cannot grow a draft past the limit on an App", async () => {
    const draft = await createSharedDraft(owner);
    const edit = draft.edit(setStage("find", { goal: "x".repeat(LIMITS.definitionBytes) }));
    await expect(edit).rejects.toMatchObject(refusal("too_large"));
  });

  test("are pruned, while their ids still count and a forgotten tab gets a snapshot", async () => {
    const draft = await createSharedDraft(owner);
    const first = await draft.prepare(editGoal("find", (goal) => `${goal}①`));
    await draft.send([first]);
    for (let batch = 0; batch < PATCHES_KEPT / 50; batch++) {
      await draft.send(Array.from({ length: 100 }, (_, index): Edit => ({ id: `${batch}-${index}`, patch: [] })));
    }
    const { news } = await draft.send([first], 0);
    expect(news.kind === "snapshot" && goalOf(news.snapshot.definition, "find")).toMatch(/\.①$/);
    const rows = server.db.selectFrom("draft_revisions").where("app_id", "=", draft.app_id).select("patch");
    expect(await rows.where("edit_id", "=", first.id).execute()).toEqual([{ patch: null }]);
  });
});

describe("saving", () => {
  test("makes the next version, with the summary, and none when nothing has changed", async () => {
    const { app_id, ...draft } = await createSharedDraft(owner);
    await draft.edit(setStage("enrich", { goal: "Research {{stages.review.leads}} in depth." }));
    expect(await owner.trpc.drafts.save.mutate({ app_id, summary: "Deeper" })).toEqual({ version: 2 });
    expect(await owner.trpc.drafts.save.mutate({ app_id })).toEqual({ version: 2 });
    const { definition, base, base_version, clashes } = await draft.read();
    expect([definition, base_version, clashes]).toEqual([base, 2, []]);
    expect((await owner.rest("GET", `/api/apps/${app_id}/versions`)).body).toContainEqual(
      expect.objectContaining({ summary: "Deeper" }),
    );
  });

  test("stores the revision that was shown, and leaves later edits in the draft under their author's name", async () => {
    const editor = await server.addUser("Editor");
    const { app_id, ...draft } = await createSharedDraft(owner, editor);
    await draft.edit(setStage("find", { goal: "Shown" }));
    const shown = await draft.read();
    for (const gesture of [setStage("find", { goal: "Unseen" }), addAgent("score"), dropStage("count")]) {
      await editor.trpc.drafts.patch.mutate({ app_id, revision: null, edits: [await draft.prepare(gesture)] });
    }
    const later = await draft.read();
    await owner.trpc.drafts.save.mutate({ app_id, revision: shown.revision });
    const { base, definition, base_version, clashes } = await draft.read();
    expect([base, definition, base_version, clashes]).toEqual([shown.definition, later.definition, 2, []]);
    expect(await owner.trpc.drafts.authors.query({ app_id })).toEqual([{ id: editor.actor.id, name: "Editor" }]);
  });

  test("refuses a revision that a merge has overtaken, or that does not exist", async () => {
    const { app_id, ...draft } = await createSharedDraft(owner);
    await draft.edit(setStage("find", { retries: 1 }));
    const shown = await draft.read();
    await draft.saveByRest(setStage("enrich", { retries: 2 }));
    for (const revision of [shown.revision, 99]) {
      await expect(owner.trpc.drafts.save.mutate({ app_id, revision })).rejects.toMatchObject(refusal("conflict"));
    }
    expect((await draft.read()).base_version).toBe(2);
  });

  test("takes a move alone, which is no change of behaviour", async () => {
    const { app_id, edit } = await createSharedDraft(owner);
    await edit(setStage("find", { position: { x: 7, y: 7 } }));
    expect(await owner.trpc.drafts.save.mutate({ app_id })).toEqual({ version: 2 });
    expect((await owner.rest("GET", `/api/apps/${app_id}/diff?from=1&to=2`)).body.changes).toEqual([]);
  });

  test("refuses an unfinished draft with its problems, and keeps it", async () => {
    const { app_id, ...draft } = await createSharedDraft(owner);
    await draft.edit(setStage("find", { goal: "Look in {{nowhere}}." }));
    await expect(owner.trpc.drafts.save.mutate({ app_id })).rejects.toMatchObject({
      data: { refusal: { code: "invalid", issues: [{ path: "stages[0].goal" }] } },
    });
    expect(goalOf((await draft.read()).definition, "find")).toContain("nowhere");
  });
});

describe("discarding", () => {
  test("returns to the version, and says what it changed", async () => {
    const { app_id, ...draft } = await createSharedDraft(owner);
    await draft.edit(addAgent("score"));
    expect((await owner.trpc.drafts.discard.mutate({ app_id })).patch).toMatchObject([{ op: "remove" }]);
    const { definition, base } = await draft.read();
    expect(definition).toEqual(base);
    expect(await owner.trpc.drafts.authors.query({ app_id })).toEqual([]);
    expect(await owner.trpc.drafts.discard.mutate({ app_id })).toEqual({ patch: [], id: null });
  });

  test("is refused once the draft has moved past the revision that was shown", async () => {
    const { app_id, ...draft } = await createSharedDraft(owner);
    const { revision } = await draft.read();
    await draft.edit(setStage("find", { goal: "Unseen" }));
    await expect(owner.trpc.drafts.discard.mutate({ app_id, revision })).rejects.toMatchObject(refusal("conflict"));
    expect(goalOf((await draft.read()).definition, "find")).toBe("Unseen");
  });

  test("keeps what it took for 30 days, and then deletes it", async () => {
    const { app_id, ...draft } = await createSharedDraft(owner);
    await draft.edit(setStage("find", { goal: "Discarded" }));
    await owner.trpc.drafts.discard.mutate({ app_id });
    async function keptAfter(days: number): Promise<number> {
      const created_at = new Date(Date.now() - days * 86_400_000);
      await server.db.updateTable("draft_discards").set({ created_at }).where("app_id", "=", app_id).execute();
      await pruneExpired(server.services, new AbortController().signal);
      return (await server.db.selectFrom("draft_discards").select("id").where("app_id", "=", app_id).execute()).length;
    }
    expect([await keptAfter(29), await keptAfter(31)]).toEqual([1, 0]);
  });

  test("can be undone by another editor after a save, once, and the version credits who wrote it", async () => {
    const editor = await server.addUser("Editor");
    const { app_id, ...draft } = await createSharedDraft(owner, editor);
    await draft.edit(editGoal("find", (goal) => `${goal} Discarded.`));
    await editor.trpc.drafts.discard.mutate({ app_id });
    await draft.edit(setStage("enrich", { retries: 2 }));
    await owner.trpc.drafts.save.mutate({ app_id });
    const [discard] = (await draft.read()).discards;
    expect(discard).toMatchObject({ by: { name: "Editor" }, authors: [{ id: owner.actor.id }] });
    const restore = (): Promise<unknown> => editor.trpc.drafts.restore.mutate({ app_id, id: discard?.id ?? "" });
    await Promise.all([restore(), restore()]);
    const { definition, discards } = await draft.read();
    expect(goalOf(definition, "find")).toMatch(/of them\. Discarded\.$/);
    expect([stageOf(definition, "enrich").retries, discards]).toEqual([2, []]);
    await editor.trpc.drafts.save.mutate({ app_id });
    const versions = server.db.selectFrom("app_versions").select("coauthors").where("app_id", "=", app_id);
    expect((await versions.where("version", "=", 3).executeTakeFirstOrThrow()).coauthors).toContain(owner.actor.id);
  });

  test("is not undone over newer edits until someone has chosen, nor from another App", async () => {
    const { app_id, ...draft } = await createSharedDraft(owner);
    await draft.edit(setStage("find", { retries: 1, model: "discarded" }));
    const id = (await owner.trpc.drafts.discard.mutate({ app_id })).id ?? "";
    await draft.edit(setStage("find", { retries: 2 }));
    const { restore } = owner.trpc.drafts;
    const elsewhere = { app_id: (await createSharedDraft(owner)).app_id, id };
    await expect(restore.mutate(elsewhere)).rejects.toMatchObject(refusal("not_found"));
    await expect(restore.mutate({ app_id, id })).rejects.toMatchObject(refusal("conflict"));
    await restore.mutate({ app_id, id, resolutions: { "stages.find.retries": "mine" } });
    expect(stageOf((await draft.read()).definition, "find")).toMatchObject({ retries: 2, model: "discarded" });
  });
});

describe("a version saved by REST", () => {
  test("merges into an unfinished draft, renames included", async () => {
    const draft = await createSharedDraft(owner);
    await draft.edit(addAgent("score", "score", "{{region}} and {{nowhere}}"));
    const script_code = "export default (ctx) => ({ total: ctx.input.area });";
    const renamed = (app: AppDefinition) => setStage("count", { script_code })(renameField(app, "region", "area"));
    expect(await draft.saveByRest(renamed)).toBe(200);
    const { definition, base_version, clashes } = await draft.read();
    expect([goalOf(definition, "score"), base_version, clashes]).toEqual(["{{area}} and {{nowhere}}", 2, []]);
  });

  test("leaves its clashes in the draft, to be settled before the next save", async () => {
    const { app_id, ...draft } = await createSharedDraft(owner);
    await draft.edit(setStage("find", { retries: 1, model: "mine" }));
    expect(await draft.saveByRest(setStage("find", { retries: 2, model: "theirs" }))).toBe(200);
    expect(await draft.saveByRest(setStage("enrich", { retries: 3 }))).toBe(200);
    await expect(owner.trpc.drafts.save.mutate({ app_id })).rejects.toMatchObject(refusal("conflict"));
    await owner.trpc.drafts.resolveClashes.mutate({ app_id, resolutions: { "stages.find.retries": "theirs" } });
    await owner.trpc.drafts.resolveClashes.mutate({ app_id, resolutions: { "stages.find.model": "mine" } });
    expect(await owner.trpc.drafts.save.mutate({ app_id })).toEqual({ version: 4 });
    expect(stageOf((await draft.read()).base, "find")).toMatchObject({ retries: 2, model: "mine" });
  });

  test("can win a clash in a text without undoing what was typed since", async () => {
    const { app_id, ...draft } = await createSharedDraft(owner);
    await draft.edit(editGoal("find", (goal) => goal.replace("ten", "five")));
    await draft.saveByRest(editGoal("find", (goal) => goal.replace("ten", "twelve")));
    await draft.edit(editGoal("find", (goal) => `Hello. ${goal}`));
    await owner.trpc.drafts.resolveClashes.mutate({ app_id, resolutions: { "stages.find.goal": "theirs" } });
    expect(goalOf((await draft.read()).definition, "find")).toMatch(/^Hello\..*List twelve of them\.$/s);
  });

  test("ends an earlier clash by agreeing with the draft", async () => {
    const draft = await createSharedDraft(owner);
    await draft.edit(setStage("find", { retries: 1 }));
    await draft.saveByRest(setStage("find", { retries: 2 }));
    await draft.saveByRest(setStage("find", { retries: 1 }));
    expect((await draft.read()).clashes).toEqual([]);
  });
});

test("a draft is closed to teammates who may not edit, and unknown to outsiders", async () => {
  const [{ app_id }, { trpc }] = [await createSharedDraft(owner), await server.addUser()];
  const calls = [
    () => trpc.drafts.get.query({ app_id }),
    () => trpc.drafts.patch.mutate({ app_id, revision: null, edits: [] }),
    () => trpc.drafts.save.mutate({ app_id }),
    () => trpc.drafts.discard.mutate({ app_id }),
    () => trpc.drafts.resolveClashes.mutate({ app_id, resolutions: {} }),
  ];
  for (const call of calls) await expect(call()).rejects.toMatchObject(refusal("not_found"));
  await owner.trpc.apps.setAccess.mutate({ id: app_id, visibility: "team" });
  for (const call of calls) await expect(call()).rejects.toMatchObject(refusal("forbidden"));
});
