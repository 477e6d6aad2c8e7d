import { hash, timingSafeEqual } from "node:crypto";
import { hashPassword } from "better-auth/crypto";
import { sql } from "kysely";
import { isLoopback } from "../../platform/config/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { Refusal, type Services } from "../../platform/rpc/index.ts";
import { recordAudit } from "../audit/index.ts";
import { addPassword, addUser } from "./users.ts";

interface FirstAdmin {
  name: string;
  email: string;
  password: string;
  token?: string;
}

export async function needsSetup(db: Db): Promise<boolean> {
  return !(await db.selectFrom("users").select("id").where("role", "=", "admin").limit(1).executeTakeFirst());
}

/**
 * What the set-up link must carry when strangers could reach the server first. It is derived from the secret, so
 * that every process agrees on it, and it opens nothing once there is an admin.
 */
export function setupToken({ settings, secrets }: Pick<Services, "settings" | "secrets">): string | undefined {
  return settings.publicUrl || !isLoopback(settings.host) ? secrets.derive("first admin") : undefined;
}

export async function createFirstAdmin(db: Db, admin: FirstAdmin, requiredToken: string | undefined): Promise<void> {
  await refuseIfSetUp(db);
  if (
    requiredToken &&
    !timingSafeEqual(hash("sha256", admin.token ?? "", "buffer"), hash("sha256", requiredToken, "buffer"))
  ) {
    throw new Refusal(
      "forbidden",
      "To create the first admin, open the set-up link that the server printed when it started.",
    );
  }
  const password = await hashPassword(admin.password);
  await db.transaction().execute(async (trx) => {
    await sql`lock table users in share row exclusive mode`.execute(trx);
    await refuseIfSetUp(trx);
    const actor = await addUser(trx, { name: admin.name, email: admin.email, role: "admin" });
    await addPassword(trx, actor.id, password);
    await recordAudit(trx, { actor, action: "team.joined", detail: { email: actor.email, role: actor.role } });
  });
}

async function refuseIfSetUp(db: Db): Promise<void> {
  if (await needsSetup(db)) return;
  throw new Refusal("forbidden", "This workspace already has an admin. Sign in, or ask them for an invitation.");
}
