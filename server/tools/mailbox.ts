import { z } from "zod";
import type { Login } from "../../shared/connects/login.ts";
import type { Json } from "../../shared/json.ts";
import type { MailFolder } from "../../shared/triggers/mail.ts";
import type { IntegrationApi } from "./integration-api.ts";

/** What it takes to reach a server that a person named. */
export interface Outside {
  allowHosts: readonly string[];
  signal: AbortSignal;
}

/** One person's way into a service: by its API, or by their login at a server. */
export interface ConnectAccess extends Outside {
  api: IntegrationApi;
  login(): Promise<Login>;
}

/** Mail that a trigger can watch. Nothing here changes a message, and what goes wrong is a `ConnectFault`. */
export interface Mailbox {
  /** The id of the permission that it needs. */
  permission: string;
  /** Inbox first, and without those that hold only the person's own writing. */
  folders(access: ConnectAccess): Promise<MailFolder[]>;
  /** Gives `watch` what has come since its cursor. */
  look(access: ConnectAccess, watch: MailWatch): Promise<void>;
}

export interface MailWatch {
  folder: string;
  /** A `baseline` notes as old the messages that it is given. A `sample` wants only the newest. */
  purpose: "new" | "baseline" | "sample";
  /** The last that was given to `take`. With null, a look for what is `new` takes the whole folder. */
  cursor: Json;
  unseen(keys: string[]): Promise<Set<string>>;
  /** Oldest first. A message that was taken before may be given again. */
  take(messages: ListedMessage[], cursor?: Json): Promise<void>;
}

export interface ListedMessage {
  /** It outlasts a move out of the folder and back, and the server's renumbering. */
  key: string;
  /** Undefined for one that has gone meanwhile. */
  find(): Promise<FoundMessage | undefined>;
}

export interface FoundMessage {
  id: string;
  /** Left out where the service has no threads of its own. */
  threadId?: string;
  subject: string;
  size: number;
  receivedAt?: Date;
  /** The addresses of its mailbox. */
  ownAddresses: string[];
  /** What the service itself says of it. */
  standing?: "sent" | "draft" | "spam" | "trash";
  /** The whole message as it travelled, or why the service will not give it. Undefined if it has gone. */
  download(): Promise<Uint8Array | { withheld: string } | undefined>;
}

/** What a cursor keeps for the day when its place is lost and the folder is listed again. Times are in milliseconds. */
export const pastSchema = z.object({
  beganAt: z.number(),
  /** When a look last reached the end of the folder. */
  caughtUpAt: z.number().nullable(),
  /** Where the first look did not note all the old mail: the time of its newest. */
  unnotedUntil: z.number().nullable(),
});

/** A busy trigger may forget a key after this long. */
const REMEMBERED_MS = 90 * 86_400_000;

/** Mail that arrived up to this time is old, even if its key is unseen. Null where the keys say all. */
export function oldUntil({ beganAt, caughtUpAt, unnotedUntil }: z.output<typeof pastSchema>): number | null {
  const horizon = Date.now() - REMEMBERED_MS;
  if (beganAt > horizon || caughtUpAt === null) return unnotedUntil;
  return Math.max(unnotedUntil ?? 0, Math.min(horizon, caughtUpAt));
}
