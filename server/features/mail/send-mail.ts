import { isIPv6, type Socket } from "node:net";
import { type RawBuilder, sql } from "kysely";
import { z } from "zod";
import { isRecord } from "../../../shared/json.ts";
import type { AuditDetail } from "../../../shared/team/audit.ts";
import { OWN_MAIL_HEADER } from "../../../shared/triggers/mail.ts";
import { LOST } from "../../platform/config/index.ts";
import { type Db, storableText } from "../../platform/db/index.ts";
import { addJobs } from "../../platform/jobs/index.ts";
import { guardedConnector, redact } from "../../platform/outbound/index.ts";
import type { Actor, Services, WorkerServices } from "../../platform/rpc/index.ts";
import { findEmailPreference } from "../accounts/index.ts";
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
type MailForm = z.output<typeof mailFormSchema>;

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

function serverFacts(db: Db): Promise<AuditDetail | undefined> {
  return db
    .selectFrom("mail_servers")
    .select(["host", "port", "security", "sender"])
    .where("source", "=", "settings")
    .executeTakeFirst();
}

export async function saveMailServer(store: Store, actor: Actor, form: MailForm): Promise<void> {
  const row = await toMailServer(store, form);
  await audited(
    store.db,
    { actor, action: "settings.mail_saved", detail: { host: row.host }, settings: serverFacts },
    (trx) => put(trx, row),
  );
}

export async function removeMailServer(db: Db, actor: Actor): Promise<void> {
  await audited(db, { actor, action: "settings.mail_removed", settings: serverFacts }, (trx) =>
    remove(trx, "settings"),
  );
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

export const EMAIL_TASKS = { notice: "email_notice", gate: "email_gate", results: "email_results" } as const;

/** With the queue's own back-off, the last one comes about ten hours after the first. */
export const EMAIL_ATTEMPTS = 11;

/** Plain text only, so that nothing a user or a model wrote is ever markup. */
export interface Letter {
  to: string;
  replyTo?: string;
  subject: string;
  text: string;
  attachments?: { filename: string; contentType: string; content: Buffer }[];
}

interface MailFault {
  reason: string;
  /** The server turned the letter itself down, and would again. */
  isFinal: boolean;
}

type Mailer = Pick<Services, "db" | "secrets" | "settings">;

const PATIENCE_MS = 20_000;

/**
 * Queues a job for each row of `payloads`, whose columns are `payload` and perhaps `delay`. Without a mail server it
 * queues none.
 */
export async function queueEmail(db: Db, task: string, payloads: RawBuilder<unknown>): Promise<void> {
  await addJobs(
    db,
    task,
    sql`select * from (${payloads}) as email where exists (select from mail_servers)`,
    EMAIL_ATTEMPTS,
  );
}

/** Sends by the workspace's server, if it has one, and keeps the outcome for the admin to see. */
export async function sendMail(services: Mailer, letter: Letter, signal: AbortSignal): Promise<MailFault | undefined> {
  const server = await findMailServer(services.db);
  if (!server) return undefined;
  const fault = await sendThrough(services, server, letter, signal);
  const last_error = fault?.reason ?? null;
  if (last_error !== server.last_error && !signal.aborted) {
    await services.db.updateTable("mail_servers").set({ last_error }).where("source", "=", server.source).execute();
  }
  return fault;
}

export async function sendThrough(
  { secrets, settings }: Mailer,
  server: MailServerRow,
  letter: Letter,
  signal: AbortSignal,
): Promise<MailFault | undefined> {
  const { host, port, security, username, sender } = server;
  if (username && server.sealed_password === LOST) {
    return {
      reason: `The password for ${host} was not restored from the backup. An admin can enter it again.`,
      isFinal: false,
    };
  }
  const pass = server.sealed_password ? secrets.decrypt(server.sealed_password) : "";
  const { createTransport } = await import("nodemailer");
  let connection: Socket | undefined;
  const stop = (): void => void connection?.destroy(new Error("Sending was stopped"));
  signal.addEventListener("abort", stop);
  try {
    connection = await connectGuarded(server, settings);
    signal.throwIfAborted();
    await createTransport({
      host,
      port,
      connection,
      secure: security === "tls",
      requireTLS: security === "starttls",
      ignoreTLS: security === "none",
      auth: username ? { user: username, pass } : undefined,
      greetingTimeout: PATIENCE_MS,
      socketTimeout: PATIENCE_MS,
    }).sendMail({
      ...letter,
      from: sender.includes("<") ? sender : { name: "Stagecraft", address: sender },
      headers: { "Auto-Submitted": "auto-generated", [OWN_MAIL_HEADER]: "yes" },
    });
    return undefined;
  } catch (error) {
    const cause = error instanceof Error ? error.message || "The connection was refused" : "Sending was stopped";
    const reason = storableText(redact(`${host}:${port} did not take the email. ${cause}`, [pass]));
    return { reason, isFinal: isRecord(error) && Number(error.responseCode) >= 500 && error.code !== "EAUTH" };
  } finally {
    signal.removeEventListener("abort", stop);
    connection?.destroy();
  }
}

export async function emailMember(
  services: WorkerServices,
  userId: string,
  { subject, text }: Omit<Letter, "to">,
  signal: AbortSignal,
): Promise<void> {
  const member = await findEmailPreference(services.db, { id: userId });
  if (!member?.wants_email) return;
  const footer = `-- \nTurn these emails off: ${services.origin}/settings/email`;
  const fault = await sendMail(services, { to: member.email, subject, text: `${text}\n\n${footer}` }, signal);
  if (fault && !fault.isFinal) throw new Error(fault.reason);
}

/** A server that the environment names needs no entry in STAGECRAFT_ALLOW_HOSTS: the same person sets both. */
function connectGuarded(
  { host, port, source }: MailServerRow,
  { allowHosts, smtp }: Services["settings"],
): Promise<Socket> {
  const url = new URL(`http://${isIPv6(host) ? `[${host}]` : host}:${port}`);
  const isOperators = source === "environment" || (smtp?.host === host && smtp.port === port);
  const connect = guardedConnector(url, isOperators ? [`${url.hostname}:${port}`] : allowHosts);
  return new Promise((resolve, reject) => {
    connect({ hostname: host, protocol: "http:", port: String(port) }, (error, socket) =>
      error ? reject(error) : resolve(socket),
    );
  });
}
