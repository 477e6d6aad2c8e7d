import { isIPv6 } from "node:net";
import type { ImapFlow } from "imapflow";
import { z } from "zod";
import type { Login } from "../../../shared/connects/login.ts";
import { MAX_MAIL_MB } from "../../../shared/triggers/mail.ts";
import { storableText } from "../../platform/db/index.ts";
import { MB } from "../../platform/memory/index.ts";
import { guardedLookup, redact } from "../../platform/outbound/index.ts";
import { ConnectFault, type Outside } from "../../tools/index.ts";

const CONNECT_MS = 15_000;
const SILENCE_MS = 60_000;
const LOGOUT_MS = 2000;

/** What imapflow, and Node beneath it, say about a failure. */
const failureSchema = z.object({
  message: z.string().catch(""),
  code: z.string().catch(""),
  /** A server's last words, or OpenSSL's. */
  reason: z.string().catch(""),
  responseStatus: z.string().catch(""),
  responseText: z.string().catch(""),
  serverResponseCode: z.string().catch(""),
  authenticationFailed: z.boolean().catch(false),
  mailboxMissing: z.boolean().catch(false),
  tlsFailed: z.boolean().catch(false),
});
type Failure = z.output<typeof failureSchema>;

/** RFC 5530's words for "not now", and those of servers that do not use them. */
const PASSING = /unavailable|inuse|limit|throttl|temporar|try again|too many|later/i;

/** The server turned down one command, and the connection still serves. */
export class Declined extends ConnectFault {
  readonly isFolderMissing: boolean;

  constructor(message: string, isFolderMissing: boolean) {
    super(message);
    this.isFolderMissing = isFolderMissing;
  }
}

export interface ImapSession {
  login: Omit<Login, "password">;
  /** Runs commands. Whatever goes wrong in them becomes a `ConnectFault`, which holds no secret. */
  ask<T>(commands: (client: ImapFlow) => Promise<T>): Promise<T>;
}

/** Signs in, for as long as `work` takes. The password is sent unencrypted only where the login says `none`. */
export async function withImap<T>(
  login: Login,
  { allowHosts, signal }: Outside,
  work: (session: ImapSession) => Promise<T>,
): Promise<T> {
  const client = await createClient(login, allowHosts);
  let broken: unknown;
  // The command that was under way says only that the connection has gone.
  client.on("error", (error: unknown) => {
    broken = error;
  });
  const close = (): void => client.close();
  const ask: ImapSession["ask"] = (commands) =>
    commands(client).catch((error: unknown) => {
      if (signal.aborted) throw new ConnectFault(`${login.host} took too long to answer.`, { passing: true });
      throw faultOf(failureSchema.parse(Object(broken ?? error)), login);
    });
  signal.addEventListener("abort", close);
  if (signal.aborted) close();
  try {
    await ask(() => client.connect());
    return await work({ login, ask });
  } finally {
    const impatience = setTimeout(close, LOGOUT_MS);
    if (client.usable) await client.logout().catch(() => {});
    clearTimeout(impatience);
    signal.removeEventListener("abort", close);
    close();
  }
}

async function createClient(login: Login, allowHosts: readonly string[]): Promise<ImapFlow> {
  const { ImapFlow } = await import("imapflow");
  const { host, port, security, username, password } = login;
  const url = URL.parse(`http://${isIPv6(host) ? `[${host}]` : host}:${port}`);
  if (!url) throw new ConnectFault(`“${host}” is not a host name.`);
  try {
    return new ImapFlow({
      // As the guard read it: an address has many spellings.
      host: url.hostname.replace(/^\[|\]$/g, ""),
      port,
      secure: security === "tls",
      doSTARTTLS: security === "starttls",
      // These go to the socket whether or not it is encrypted.
      tls: { lookup: guardedLookup(url, allowHosts), rejectUnauthorized: true },
      auth: { user: username, pass: password },
      logger: false,
      disableAutoIdle: true,
      disableAutoEnable: true,
      disableCompression: true,
      connectionTimeout: CONNECT_MS,
      greetingTimeout: CONNECT_MS,
      socketTimeout: SILENCE_MS,
      maxResponseSize: (MAX_MAIL_MB + 5) * MB,
    });
  } catch (error) {
    throw new ConnectFault(`${failureSchema.parse(Object(error)).message}.`);
  }
}

function faultOf(failure: Failure, { host, port, username, password }: Login): ConnectFault {
  const { code, responseStatus, responseText, serverResponseCode } = failure;
  const server = `${host}:${port}`;
  const words = responseText || failure.reason || failure.message || code;
  const secrets = [password, Buffer.from(`\0${username}\0${password}`).toString("base64")];
  // A password may be too short for `redact` to look for.
  const hidden = redact(words, secrets).replaceAll(password, "[redacted]");
  const said = `${storableText(hidden.slice(0, 300)).trim().replace(/\.$/, "")}.`;

  if (failure.mailboxMissing) return new Declined(`${host} refused: ${said}`, true);
  if (code === "ETHROTTLE" || (responseStatus && PASSING.test(`${serverResponseCode} ${responseText}`))) {
    return new ConnectFault(`${host} is busy. It said: ${said}`, { passing: true });
  }
  if (failure.authenticationFailed) {
    const needsTls = serverResponseCode === "PRIVACYREQUIRED" || failure.message === "Login is disabled";
    return needsTls
      ? new ConnectFault(`${server} takes no password without encryption. Choose TLS or STARTTLS.`)
      : new ConnectFault(`${host} does not accept this user name and password. It said: ${said}`, {
          unauthorized: true,
        });
  }
  if (responseStatus === "NO" || responseStatus === "BAD") {
    return new Declined(`${host} refused: ${said}`, false);
  }
  if (/CERT|SELF_SIGNED|UNABLE_TO_VERIFY/.test(code)) {
    return new ConnectFault(`The certificate of ${host} cannot be trusted, so the password was not sent: ${said}`);
  }
  if (failure.tlsFailed) {
    return new ConnectFault(`${server} did not start encryption, so the password was not sent: ${said}`);
  }
  if (code.startsWith("ERR_SSL") || code === "EPROTO") {
    return new ConnectFault(
      `${server} does not speak TLS. Check the port: TLS is usually on 993, and STARTTLS on 143.`,
    );
  }
  if (code === "GREETING_TIMEOUT") {
    return new ConnectFault(`${server} did not answer as an IMAP server does. Check the port and the encryption.`, {
      passing: true,
    });
  }
  return new ConnectFault(`${server} could not be reached: ${NETWORK_WORDS.get(code) ?? said}`, { passing: true });
}

const NETWORK_WORDS = new Map([
  ["ENOTFOUND", "there is no host of that name."],
  ["ECONNREFUSED", "nothing answers at that port."],
  ["CONNECT_TIMEOUT", "it did not answer in time."],
  ["ETIMEOUT", "it stopped answering."],
]);
