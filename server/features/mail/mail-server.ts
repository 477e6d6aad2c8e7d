import { z } from "zod";
import type { Db } from "../../platform/db/index.ts";
import type { Actor, Services } from "../../platform/rpc/index.ts";
import { audited } from "../audit/index.ts";
import { MAIL_SECURITIES, type MailServerRow } from "./tables.ts";

export const mailFormSchema = z.object({
  host: z
    .string()
    .trim()
    .toLowerCase()
    .pipe(z.union([z.hostname(), z.ipv6()], "Enter a host name, like smtp.example.com.")),
  port: z.int("Enter a port, like 587.").min(1, "Enter a port, like 587.").max(65535, "A port is at most 65535."),
  security: z.enum(MAIL_SECURITIES),
  username: z.string().trim().max(254).default(""),
  password: z.string().max(2000).default("").describe("Empty keeps the saved one, if the server and user are the same"),
  sender: z.string().trim().pipe(z.email("Enter an email address, like stagecraft@example.com.").max(254)),
});
export type MailForm = z.output<typeof mailFormSchema>;

export const mailServerSchema = z.object({
  source: z.enum(["settings", "environment"]),
  host: z.string(),
  port: z.int(),
  security: z.enum(MAIL_SECURITIES),
  username: z.string(),
  sender: z.string(),
  last_error: z.string().nullable().describe("Why the last email was not sent"),
});

type Store = Pick<Services, "db" | "secrets">;

export function findMailServer(db: Db): Promise<MailServerRow | undefined> {
  return db.selectFrom("mail_servers").selectAll().orderBy("source", "desc").executeTakeFirst();
}

/** A saved password is never sent anywhere but where it was typed for. */
export async function toMailServer({ db, secrets }: Store, { password, ...form }: MailForm): Promise<MailServerRow> {
  const saved = await findMailServer(db);
  const isSame = (["host", "port", "security", "username"] as const).every((key) => saved?.[key] === form[key]);
  const kept = isSame ? (saved?.sealed_password ?? null) : null;
  return {
    ...form,
    source: "settings",
    sealed_password: password ? secrets.encrypt(password) : kept,
    last_error: null,
  };
}

export async function saveMailServer(store: Store, actor: Actor, form: MailForm): Promise<void> {
  const row = await toMailServer(store, form);
  await audited(store.db, { actor, action: "settings.mail_saved", detail: { host: row.host } }, (trx) => put(trx, row));
}

export async function removeMailServer(db: Db, actor: Actor): Promise<void> {
  await audited(db, { actor, action: "settings.mail_removed" }, (trx) => remove(trx, "settings"));
}

/**
 * Records STAGECRAFT_SMTP_URL for all processes, so that a transaction can tell whether email is on. Only a process
 * that serves the web app takes it away again, since a worker may have been started without it.
 */
export async function adoptMailSetting(
  { db, secrets, settings }: Store & Pick<Services, "settings">,
  servesWeb: boolean,
): Promise<void> {
  if (!settings.smtp) return servesWeb ? remove(db, "environment") : undefined;
  const { password, ...server } = settings.smtp;
  const sealed_password = password ? secrets.encrypt(password) : null;
  await put(db, { ...server, source: "environment", sealed_password, last_error: null });
}

async function put(db: Db, row: MailServerRow): Promise<void> {
  await db
    .insertInto("mail_servers")
    .values(row)
    .onConflict((conflict) => conflict.column("source").doUpdateSet(row))
    .execute();
}

async function remove(db: Db, source: MailServerRow["source"]): Promise<void> {
  await db.deleteFrom("mail_servers").where("source", "=", source).execute();
}
