import { newUid } from "../../../../../shared/app/ids.ts";
import type { DraftSnapshot, Edit, SyncReply } from "../../../../../shared/change/draft-protocol.ts";
import { patchBetween } from "../../../../../shared/change/patch-between.ts";
import { WRITTEN_SAMPLE } from "../../../../../shared/change/testing/sample-app.ts";
import type { Gesture } from "../../../../../shared/change/update.ts";
import type { TestUser } from "../../../../entry/http/testing/test-user.ts";

export interface SharedDraft {
  app_id: string;
  read(): Promise<DraftSnapshot>;
  /** The edit that a gesture makes of the draft as it now stands, not yet sent. */
  prepare(gesture: Gesture): Promise<Edit>;
  send(edits: Edit[], revision?: number): Promise<SyncReply>;
  edit(gesture: Gesture): Promise<SyncReply>;
  /** Saves a version past the draft. Returns the status. */
  saveByRest(gesture: Gesture): Promise<number>;
}

/** A new copy of the sample App, owned by `owner`. */
export async function createSharedDraft(owner: TestUser, ...editors: TestUser[]): Promise<SharedDraft> {
  const app_id: string = (await owner.rest("POST", "/api/apps", WRITTEN_SAMPLE)).body.id;
  await owner.trpc.apps.setAccess.mutate({ id: app_id, editors: editors.map(({ actor }) => actor.email) });
  const draft: SharedDraft = {
    app_id,
    read: () => owner.trpc.drafts.get.query({ app_id }),
    async prepare(gesture) {
      const { definition } = await draft.read();
      return { id: newUid(), patch: patchBetween(definition, gesture(definition)) };
    },
    send: (edits, revision) => owner.trpc.drafts.patch.mutate({ app_id, revision: revision ?? null, edits }),
    edit: async (gesture) => draft.send([await draft.prepare(gesture)]),
    async saveByRest(gesture) {
      const current = await owner.rest("GET", `/api/apps/${app_id}`);
      return (await owner.rest("PUT", `/api/apps/${app_id}`, gesture(current.body))).status;
    },
  };
  return draft;
}
