import { sql } from "kysely";
import { z } from "zod";
import { LOST, type Secrets } from "../../platform/config/index.ts";
import type { Db } from "../../platform/db/index.ts";
import type { Actor } from "../../platform/rpc/index.ts";
import { connectKey } from "../connects/credential.ts";
import { loadIntegrations } from "../connects/integrations.ts";
import type { Section } from "./backup/backup-format.ts";
import { adoptSecret, SEALED_COLUMN } from "./reseal.ts";

export const lostKeySchema = z.object({
  kind: z.enum(["model", "search", "mail", "sign_in", "provider", "skill", "connect", "webhook"]),
  name: z.string().describe("What must be entered again"),
  path: z.string().describe("The page of the web app where that is done"),
});

interface LostKey extends z.output<typeof lostKeySchema> {
  /** The person who can enter it, or null for any admin. */
  user_id: string | null;
}

/** Forgets all that was encrypted under a secret which nobody has, and moves the workspace to `secrets`. */
export async function loseKeys(db: Db, tables: Section[], secrets: Secrets): Promise<void> {
  // The length of a sealed text gives away a skill that has no secrets, and so loses nothing.
  const sealed_secrets = secrets.encrypt("{}");
  await db
    .updateTable("skill_editions")
    .set({ sealed_secrets })
    .where(
      sql<number>`octet_length(decode(sealed_secrets, 'base64'))`,
      "=",
      Buffer.byteLength(sealed_secrets, "base64"),
    )
    .execute();
  for (const { table, columns } of tables) {
    for (const name of columns.filter((column) => SEALED_COLUMN.test(column))) {
      const column = sql.id(name);
      await sql`update ${sql.id(table)} set ${column} = ${LOST} where ${column} <> ${sealed_secrets}`.execute(db);
    }
  }
  await db.updateTable("connects").set({ lapsed: true }).execute();
  // A run asks for a sign-in to an MCP server when it finds none.
  await db
    .deleteFrom("person_secrets")
    .where("key", "not like", `${connectKey("")}%`)
    .execute();
  await adoptSecret(db, secrets);
}

/** All that is still missing. A key leaves the list when it is entered, or when what it belongs to is removed. */
export async function listLostKeys(db: Db): Promise<LostKey[]> {
  return [
    ...(await settingsKeys(db)),
    ...(await connectKeys(db)),
    ...(await skillKeys(db)),
    ...(await webhookKeys(db)),
  ];
}

export async function lostKeysOf(db: Db, { id, role }: Actor): Promise<LostKey[]> {
  return (await listLostKeys(db)).filter(({ user_id }) => (user_id ? user_id === id : role === "admin"));
}

function inSettings(kind: LostKey["kind"], name: string, page: string, user_id: string | null = null): LostKey {
  return { kind, name, path: `/settings/${page}`, user_id };
}

async function settingsKeys(db: Db): Promise<LostKey[]> {
  const models = await db.selectFrom("model_providers").select("name").where("sealed_key", "=", LOST).execute();
  const search = await db.selectFrom("skill_settings").select("skill_id").where("sealed_key", "=", LOST).execute();
  const mail = await db
    .selectFrom("mail_servers")
    .select("host")
    .where((eb) => eb.and({ source: "settings", sealed_password: LOST }))
    .execute();
  const signIn = await db.selectFrom("oidc_provider").select("name").where("sealed_secret", "=", LOST).execute();
  return [
    ...models.map(({ name }) => inSettings("model", `The API key of the model provider “${name}”`, "models")),
    ...search.map(() => inSettings("search", "The API key for web search", "skills")),
    ...mail.map(({ host }) => inSettings("mail", `The password of the mail server ${host}`, "email")),
    ...signIn.map(({ name }) => inSettings("sign_in", `The client secret for single sign-on with ${name}`, "sign-in")),
  ];
}

async function connectKeys(db: Db): Promise<LostKey[]> {
  const connects = await db
    .selectFrom("connects")
    .innerJoin("person_secrets", "person_secrets.user_id", "connects.user_id")
    .select(["connects.user_id", "provider_id"])
    .where("key", "=", sql<string>`${connectKey("")} || provider_id`)
    .where("sealed", "=", LOST)
    .execute();
  return (await loadIntegrations(db)).flatMap(({ id, name, secretLost }) => [
    ...(secretLost ? [inSettings("provider", `The client secret for ${name}`, "connects")] : []),
    ...connects
      .filter(({ provider_id }) => provider_id === id)
      .map(({ user_id }) => inSettings("connect", `The connect to ${name}`, "connects", user_id)),
  ]);
}

async function skillKeys(db: Db): Promise<LostKey[]> {
  const editions = await db
    .selectFrom("skill_editions")
    .select(["skill_id", "audience", "author_id"])
    .where("sealed_secrets", "=", LOST)
    .execute();
  return editions.map(({ skill_id, audience, author_id }) => {
    const user_id = audience === "team" ? null : author_id;
    return inSettings("skill", `The secrets of the skill “${skill_id}”`, `skills?skill=${skill_id}`, user_id);
  });
}

async function webhookKeys(db: Db): Promise<LostKey[]> {
  const webhooks = await db
    .selectFrom("webhooks")
    .innerJoin("apps", "apps.id", "app_id")
    .select(["app_id", "apps.name", "webhooks.owner_id"])
    .where("sealed_url", "=", LOST)
    .where("archived_at", "is", null)
    .execute();
  return webhooks.map(({ app_id, name, owner_id }) => ({
    kind: "webhook",
    name: `The address of a webhook of “${name}”`,
    path: `/apps/${app_id}/settings`,
    user_id: owner_id,
  }));
}
