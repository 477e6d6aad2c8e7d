import type { MailboxObject } from "imapflow";
import { z } from "zod";
import { MAX_MAIL_MB, type MailFolder } from "../../../shared/triggers/mail.ts";
import { MB } from "../../platform/memory/index.ts";
import {
  ConnectFault,
  type FoundMessage,
  type ListedMessage,
  type Mailbox,
  type MailWatch,
  oldUntil,
  pastSchema,
} from "../../tools/index.ts";
import { Declined, type ImapSession, withImap } from "./connection.ts";
import { type Fingerprint, fingerprints } from "./fingerprints.ts";

const BATCH = 200;
/** How much of the old mail a first look notes. The rest is told by its date. */
const OLD_MAIL = { messages: 20_000, ms: 60_000 };
/** No message is this long on its way. */
const LONGEST_JOURNEY_MS = 7 * 86_400_000;

const cursorSchema = pastSchema.extend({
  username: z.string(),
  host: z.string(),
  validity: z.string(),
  /** All up to this UID have been listed. */
  uid: z.int(),
  /** The last UID that the folder had when it was found renumbered. */
  relisted: z.int(),
});
type Cursor = z.output<typeof cursorSchema>;

export const imapMailbox: Mailbox = {
  permission: "mail_read",
  folders: async (access) => withImap(await access.login(), access, listFolders),
  look: async (access, watch) =>
    withImap(await access.login(), access, async (session) =>
      new FolderLook(session, await examine(session, watch.folder), watch).run(),
    ),
};

async function listFolders({ ask }: ImapSession): Promise<MailFolder[]> {
  return (await ask((client) => client.list()))
    .filter(({ flags }) => !flags.has("\\Noselect") && !flags.has("\\NonExistent"))
    .filter(({ specialUse }) => specialUse !== "\\Sent" && specialUse !== "\\Drafts")
    .map(({ path, parent, name }) => ({ id: path, name: path === "INBOX" ? "Inbox" : [...parent, name].join(" / ") }));
}

/** Read-only, so the server sets no flag. */
function examine({ ask, login }: ImapSession, folder: string): Promise<MailboxObject> {
  return ask((client) => client.mailboxOpen(folder, { readOnly: true })).catch((error: unknown) => {
    if (!(error instanceof Declined && error.isFolderMissing)) throw error;
    throw new ConnectFault(`${login.username} has no folder “${folder}” at ${login.host}. Choose another.`);
  });
}

class FolderLook {
  readonly #session: ImapSession;
  readonly #folder: MailboxObject;
  readonly #watch: MailWatch;
  readonly #validity: string;
  readonly #now = Date.now();

  constructor(session: ImapSession, folder: MailboxObject, watch: MailWatch) {
    this.#session = session;
    this.#folder = folder;
    this.#watch = watch;
    this.#validity = String(folder.uidValidity);
  }

  async run(): Promise<void> {
    const { purpose } = this.#watch;
    if (purpose === "sample") {
      const newest = await this.#fingerprints((await this.#uids(1)).slice(-1));
      return this.#watch.take(newest.map((print) => this.#listed(print)));
    }
    const stored = cursorSchema.safeParse(this.#watch.cursor).data;
    // Another person's mailbox begins afresh, or all that it holds would pass for new.
    const isOther = stored !== undefined && stored.username !== this.#start().username;
    if (purpose === "baseline") await this.#noteOld();
    else if (isOther) await this.#skipToEnd();
    else await this.#takeNew(stored ? await this.#resume(stored) : this.#start());
  }

  #start(): Cursor {
    const { username, host } = this.#session.login;
    const place = { username: username.toLowerCase(), host, validity: this.#validity, uid: 0, relisted: 0 };
    return { ...place, beganAt: this.#now, caughtUpAt: null, unnotedUntil: null };
  }

  /** Newest first, since that is the mail which people move out and back. */
  async #noteOld(): Promise<void> {
    const all = await this.#uids(1);
    const uids = all.slice(-OLD_MAIL.messages);
    let newest = 0;
    while (uids.length > 0 && Date.now() < this.#now + OLD_MAIL.ms) {
      const prints = await this.#fingerprints(uids.splice(-BATCH));
      await this.#watch.take(prints.map((print) => this.#listed(print)));
      newest = Math.max(newest, ...prints.map(({ receivedAt }) => receivedAt));
    }
    const isWhole = uids.length === 0 && all.length <= OLD_MAIL.messages;
    const unnotedUntil = isWhole ? null : Math.min(newest || this.#now, this.#now);
    await this.#watch.take([], { ...this.#start(), uid: all.at(-1) ?? 0, caughtUpAt: this.#now, unnotedUntil });
  }

  async #skipToEnd(): Promise<void> {
    const uid = await this.#lastUid();
    await this.#watch.take([], { ...this.#start(), uid, caughtUpAt: this.#now, unnotedUntil: this.#now });
  }

  async #takeNew(from: Cursor): Promise<void> {
    const uids = await this.#uids(from.uid + 1);
    const until = oldUntil(from) ?? -Infinity;
    const isNew = (print: Fingerprint): boolean => print.uid > from.relisted || arrivalOf(print) > until;
    for (let start = 0; start < uids.length; start += BATCH) {
      const batch = uids.slice(start, start + BATCH);
      const messages = (await this.#fingerprints(batch)).filter(isNew).map((print) => this.#listed(print));
      await this.#watch.take(messages, { ...from, uid: Math.max(...batch) });
    }
    await this.#watch.take([], { ...from, uid: uids.at(-1) ?? from.uid, caughtUpAt: this.#now });
  }

  /** Where the UIDs have lost their meaning, the whole folder is listed again, and the keys say what is new. */
  async #resume(stored: Cursor): Promise<Cursor> {
    const { host } = this.#session.login;
    // A server that is restored from a backup may count again from an earlier UID without saying so.
    const isRewound = this.#folder.uidNext <= stored.uid;
    if (stored.host === host && stored.validity === this.#validity && !isRewound) return stored;
    // Another server may have rewritten the messages that it took over, and so changed their keys.
    const unnotedUntil = stored.host === host ? stored.unnotedUntil : stored.caughtUpAt;
    return { ...stored, host, validity: this.#validity, uid: 0, relisted: await this.#lastUid(), unnotedUntil };
  }

  async #lastUid(): Promise<number> {
    return (await this.#uids(1)).at(-1) ?? 0;
  }

  /** In ascending order. */
  async #uids(from: number, to?: number): Promise<number[]> {
    if (this.#folder.exists === 0) return [];
    const found = await this.#session.ask((client) => client.search({ uid: `${from}:${to ?? "*"}` }, { uid: true }));
    if (!found) throw new ConnectFault(`${this.#session.login.host} refused to list “${this.#folder.path}”.`);
    // A range up to * always holds the last message.
    return found.filter((uid) => uid >= from).sort((one, other) => one - other);
  }

  #fingerprints(uids: number[]): Promise<Fingerprint[]> {
    return fingerprints(this.#session, uids, this.#validity);
  }

  #listed({ uid, key }: Fingerprint): ListedMessage {
    return { key, find: () => this.#find(String(uid)) };
  }

  async #find(uid: string): Promise<FoundMessage | undefined> {
    const { ask, login } = this.#session;
    const query = { size: true, flags: true, internalDate: true, envelope: true };
    const facts = await ask((client) => client.fetchOne(uid, query, { uid: true })).catch(withheld);
    if (!facts) return undefined;
    const known = {
      id: `${this.#folder.path}/${this.#validity}/${uid}`,
      ownAddresses: [login.username, login.address ?? []].flat(),
    };
    if ("withheld" in facts) return { ...known, subject: "", size: 0, download: async () => facts };
    return {
      ...known,
      subject: facts.envelope?.subject ?? "",
      size: facts.size ?? 0,
      receivedAt: facts.internalDate instanceof Date ? facts.internalDate : undefined,
      standing: facts.flags?.has("\\Draft") ? "draft" : undefined,
      download: async () => {
        // The size that a server states may be an estimate.
        const source = { maxLength: MAX_MAIL_MB * MB + 1 };
        const whole = await ask((client) => client.fetchOne(uid, { source }, { uid: true })).catch(withheld);
        if (!whole) return undefined;
        return "withheld" in whole ? whole : (whole.source ?? new Uint8Array());
      },
    };
  }
}

/** A migration may stamp every message with its own day. */
function arrivalOf({ receivedAt, sentAt }: Fingerprint): number {
  return sentAt !== undefined && sentAt < receivedAt - LONGEST_JOURNEY_MS ? sentAt : receivedAt;
}

function withheld(error: unknown): { withheld: string } {
  if (error instanceof Declined) return { withheld: error.message };
  throw error;
}
