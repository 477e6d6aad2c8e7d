import { APP_EDITORS, APP_READERS, MEMBERS, NOBODY } from "../access.ts";
import { app } from "../fixtures.ts";
import type { Rows } from "../row.ts";
import type { Fixture, Scene } from "../scene.ts";

/** Shared as the App is, and with a change to propose. */
async function changedFork(scene: Scene, maker: "owner" | "colleague"): Promise<string> {
  const { apps, forks } = scene[maker].trpc;
  const { id } = await forks.create.mutate({ id: await scene.get(app) });
  await apps.setAccess.mutate({ id, visibility: scene.visibility, editors: [scene.editor.actor.email] });
  await apps.update.mutate({ id, definition: { ...(await apps.get.query({ id })), description: "Changed." } });
  return id;
}

const fork: Fixture = (scene) => changedFork(scene, "owner");
const proposal: Fixture = async (scene) =>
  (await scene.colleague.trpc.proposals.send.mutate({ id: await changedFork(scene, "colleague") })).id;

const DECIDERS = { ...NOBODY, owner: 200, editor: 200 };

export const rows: Rows = {
  "forks.create": [APP_READERS, { id: app }],
  "forks.pull": [APP_EDITORS, { id: fork }],
  "forks.list": [MEMBERS],
  "forks.compare": [APP_READERS, { id: fork }],
  "proposals.send": [APP_EDITORS, { id: fork }],
  "proposals.list": [APP_READERS, { id: app }],
  "proposals.pending": [MEMBERS],
  "proposals.get": [DECIDERS, { id: proposal }],
  "checks.ofProposal": [DECIDERS, { id: proposal }],
  "proposals.accept": [DECIDERS, { id: proposal }],
  "proposals.decline": [DECIDERS, { id: proposal }],
  "proposals.withdraw, of a fork that the editor edits": [{ ...NOBODY, owner: 403, editor: 200 }, { id: proposal }],
};
