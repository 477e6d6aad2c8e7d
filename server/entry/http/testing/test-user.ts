import { createToken } from "../../../features/accounts/tokens.ts";
import { addUser } from "../../../features/accounts/users.ts";
import { newId } from "../../../platform/db/column-values.ts";
import type { Db } from "../../../platform/db/database.ts";
import type { Actor } from "../../../platform/rpc/context.ts";
import { type ApiClient, createApiClient } from "./api-client.ts";

export interface TestUser extends ApiClient {
  actor: Actor;
  token: string;
}

export async function addTestUser(
  db: Db,
  url: string,
  name = "Member",
  role: Actor["role"] = "member",
): Promise<TestUser> {
  const actor = await addUser(db, { name, role, email: `${newId(role)}@example.com` });
  const { token } = await createToken(db, actor.id, "Tests");
  return { actor, token, ...createApiClient(url, { authorization: `Bearer ${token}` }) };
}
