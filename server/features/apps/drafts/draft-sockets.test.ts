import type { Socket } from "socket.io-client";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import {
  DRAFTS_NAMESPACE,
  IDLE,
  MOST_SELECTED,
  type PeerNews,
  type Revision,
} from "../../../../shared/change/draft-protocol.ts";
import { setStage } from "../../../../shared/change/testing/sample-app.ts";
import { startTestServer, type TestServer } from "../../../entry/http/testing/test-server.ts";
import type { TestUser } from "../../../entry/http/testing/test-user.ts";
import { createSharedDraft } from "./testing/shared-draft.ts";

let servers: TestServer[];
let owner: TestUser;
/** Connected to a second server on the same database. */
let editor: TestUser;

beforeAll(async () => {
  const first = await startTestServer({}, { worker: false });
  const second = await startTestServer(first.env, { worker: false });
  servers = [first, second];
  [owner, editor] = [await first.addUser("Owner"), await second.addUser("Editor")];
});
afterAll(() => Promise.all(servers.map((server) => server.close())));

interface Seat {
  socket: Socket;
  revisions: Revision[];
  /** The latest from each person, by name. */
  peers: Map<string, PeerNews["presence"]>;
}

function nextStale(socket: Socket): Promise<unknown> {
  return new Promise((resolve) => socket.once("stale", resolve));
}

async function join(user: TestUser, appId: string): Promise<Seat> {
  const seat: Seat = { socket: await user.socket(DRAFTS_NAMESPACE), revisions: [], peers: new Map() };
  onTestFinished(() => void seat.socket.close());
  seat.socket.on("revision", (_, revision) => seat.revisions.push(revision));
  seat.socket.on("peer", ({ user, presence }) => seat.peers.set(user.name, presence));
  await nextStale(seat.socket.emit("join", appId));
  return seat;
}

test("an edit, and then a save by REST, reach an editor on another server", async () => {
  const draft = await createSharedDraft(owner, editor);
  const { revisions } = await join(editor, draft.app_id);
  await draft.edit(setStage("find", { retries: 1 }));
  await expect.poll(() => revisions).toMatchObject([{ revision: 1, patch: [{ key: "retries", after: 1 }] }]);
  await draft.saveByRest(setStage("enrich", { retries: 2 }));
  await expect.poll(() => revisions.at(-1)).toEqual({ revision: 2, edit_id: null, patch: null });
});

test("presence crosses servers, greets a newcomer, and ends with the connection", async () => {
  const { app_id } = await createSharedDraft(owner, editor);
  const early = await join(owner, app_id);
  const largest = {
    cursor: { x: 1, y: 2 },
    selection: Array(MOST_SELECTED).fill("u".repeat(64)),
    typing: { uid: "find", key: "goal" },
  };
  early.socket.emit("presence", "nonsense").emit("presence", IDLE).emit("presence", largest);
  await expect.poll(() => early.peers.get("Owner")).toEqual(largest);
  const late = await join(editor, app_id);
  await expect.poll(() => late.peers.get("Owner")).toEqual(largest);
  early.socket.close();
  await expect.poll(() => late.peers.get("Owner")).toBeNull();
});

test("someone who may not edit hears nothing, and an editor whose right is taken away is told at once", async () => {
  const draft = await createSharedDraft(owner);
  const outsider = await join(editor, draft.app_id);
  await owner.trpc.apps.setAccess.mutate({ id: draft.app_id, editors: [editor.actor.email] });
  const former = await join(editor, draft.app_id);
  await Promise.all([nextStale(former.socket), owner.trpc.apps.setAccess.mutate({ id: draft.app_id, editors: [] })]);
  // An editor on the same server hears the edit, so it has been sent to all who will get it.
  const colleague = await servers[1]?.addUser("Colleague");
  if (!colleague) throw new Error("There is no second server.");
  await owner.trpc.apps.setAccess.mutate({ id: draft.app_id, editors: [colleague.actor.email] });
  const witness = await join(colleague, draft.app_id);
  await draft.edit(setStage("find", { retries: 1 }));
  await expect.poll(() => witness.revisions).toHaveLength(1);
  expect([former.revisions, outsider.revisions, outsider.peers.size]).toEqual([[], [], 0]);
});
