import type { LostKey } from "../../platform/config/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { forgetSecretsOutside, lostSlots } from "../../tools/index.ts";
import { connectKey } from "./credential.ts";
import { loadIntegrations } from "./integrations.ts";

const path = "/settings/connects";

export async function lapseConnects(db: Db): Promise<void> {
  await db.updateTable("connects").set({ lapsed: true }).execute();
  // A run asks for a sign-in to an MCP server when it finds none.
  await forgetSecretsOutside(db, connectKey(""));
}

export async function lostConnectKeys(db: Db): Promise<LostKey[]> {
  const lost = await lostSlots(db);
  const connects = await db.selectFrom("connects").select(["user_id", "provider_id"]).execute();
  return (await loadIntegrations(db)).flatMap(({ id, name, secretLost }) => [
    ...(secretLost ? [{ kind: "provider" as const, name: `The client secret for ${name}`, path }] : []),
    ...connects
      .filter(({ provider_id }) => provider_id === id)
      .filter(({ user_id }) => lost.some(({ userId, key }) => userId === user_id && key === connectKey(id)))
      .map(({ user_id }) => ({ kind: "connect" as const, name: `The connect to ${name}`, path, user_id })),
  ]);
}
