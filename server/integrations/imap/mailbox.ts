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
} from "../../tools/index.ts";
import { Declined, type ImapSession, withImap } from "./connection.ts";
import { type Fingerprint, fingerprints } from "./fingerprints.ts";

const BATCH = 200;
/** How much of the old mail one look notes. A large folder takes several, and new mail need not wait for them. */
const OLD_MAIL = { batches: 25, ms: 15_000 };

const cursorSchema = z.object({
  username: z.string(),
  host: z.string(),
  validity: z.string(),
  /** All up to this UID have been listed. */
  uid: z.int(),
  /** Those up to this UID were there at the first look, and are not yet noted as old. */
  unnoted: z.int(),
  /** While old mail may be unknown by its fingerprint: the time of its newest. */
  oldUntil: z.number().nullable(),
  /** The last UID of a renumbered folder in which old mail is told by that time. */
  doubtful: z.int(),
  /** When a look last reached the end of the folder. */
  caughtUpAt: z.number().nullable(),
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
    // Another person's mailbox is a first look, or all that it holds would pass for new.
    const isOther = stored && stored.username !== this.#session.login.username.toLowerCase();
    const cursor = purpose === "baseline" || isOther ? await this.#passOverAll() : await this.#takeNew(stored);
    await this.#watch.take([], cursor);
  }

  #start(): Cursor {
    const { username, host } = this.#session.login;
    const place = { username: username.toLowerCase(), host, validity: this.#validity };
    return { ...place, uid: 0, unnoted: 0, oldUntil: null, doubtful: 0, caughtUpAt: null };
  }

  async #passOverAll(): Promise<Cursor> {
    const caughtUpAt = Date.now();
    const uid = (await this.#uids(1)).at(-1) ?? 0;
    return this.#noteOld({ ...this.#start(), uid, unnoted: uid, caughtUpAt });
  }

  async #takeNew(stored: Cursor | undefined): Promise<Cursor> {
    const caughtUpAt = Date.now();
    let cursor = stored ? await this.#resume(stored) : this.#start();
    const uids = await this.#uids(cursor.uid + 1);
    for (let start = 0; start < uids.length; start += BATCH) {
      const batch = uids.slice(start, start + BATCH);
      const prints = await this.#fingerprints(batch);
      const { doubtful, oldUntil } = cursor;
      const isOld = ({ uid, receivedAt }: Fingerprint): boolean =>
        oldUntil !== null && uid <= doubtful && receivedAt <= oldUntil;
      await this.#watch.passOver(prints.filter(isOld).map(({ key }) => key));
      cursor = { ...cursor, uid: Math.max(...batch) };
      const fresh = prints.filter((print) => !isOld(print)).map((print) => this.#listed(print));
      await this.#watch.take(fresh, cursor);
    }
    return this.#noteOld({ ...cursor, caughtUpAt });
  }

  /** Where the UIDs have lost their meaning, the whole folder is listed again, and the keys say what is new. */
  async #resume(stored: Cursor): Promise<Cursor> {
    const hasMoved = stored.host !== this.#session.login.host;
    // A server that is restored from a backup may count again from an earlier UID without saying so.
    const isRewound = this.#folder.uidNext <= stored.uid;
    if (!hasMoved && !isRewound && stored.validity === this.#validity) return stored;
    // Another server may have rewritten the messages that it took over.
    const oldUntil = hasMoved ? stored.caughtUpAt : stored.oldUntil;
    const doubtful = oldUntil === null ? 0 : ((await this.#uids(1)).at(-1) ?? 0);
    return { ...this.#start(), oldUntil, doubtful, caughtUpAt: stored.caughtUpAt };
  }

  /** Newest first, since that is the mail which people move out and back. */
  async #noteOld(cursor: Cursor): Promise<Cursor> {
    const uids = cursor.unnoted > 0 ? await this.#uids(1, cursor.unnoted) : [];
    const deadline = Date.now() + OLD_MAIL.ms;
    let oldUntil = cursor.oldUntil ?? 0;
    for (let batches = 0; uids.length > 0 && batches < OLD_MAIL.batches; batches++) {
      const prints = await this.#fingerprints(uids.splice(-BATCH));
      await this.#watch.passOver(prints.map(({ key }) => key));
      oldUntil = Math.max(oldUntil, ...prints.map(({ receivedAt }) => Math.min(receivedAt, Date.now())));
      if (Date.now() > deadline) break;
    }
    return { ...cursor, unnoted: uids.at(-1) ?? 0, oldUntil: uids.length > 0 ? oldUntil : null };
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

function withheld(error: unknown): { withheld: string } {
  if (error instanceof Declined) return { withheld: error.message };
  throw error;
}
