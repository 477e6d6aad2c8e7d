import { createHash } from "node:crypto";
import type { FetchMessageObject, FetchQueryObject, MessageStructureObject } from "imapflow";
import { Declined, type ImapSession } from "./connection.ts";

export interface Fingerprint {
  uid: number;
  key: string;
  /** In milliseconds since 1970, by the server's clock. */
  receivedAt: number;
  /** By the sender's. */
  sentAt?: number;
}

/** What the sender wrote. Servers add other headers as they deliver or migrate a message. */
const HEADERS = ["message-id", "date", "from", "to", "cc", "subject"];

const USUAL: FetchQueryObject = {
  internalDate: true,
  bodyStructure: true,
  headers: HEADERS,
  bodyParts: [{ key: "text", maxLength: 1024 }],
};

/** Scanners and alarms send mail with no id or date, and all much alike. */
const THOROUGH: FetchQueryObject = {
  ...USUAL,
  headers: [...HEADERS, "received"],
  bodyParts: [{ key: "text", maxLength: 64 * 1024 }],
};

/**
 * Tells messages apart by what they are, since a UID lasts only until a message is moved or the folder renumbered,
 * and a Message-ID may be missing or used twice. Those that have gone are left out. What goes into a key must never
 * change, or all mail would pass for new.
 */
export async function fingerprints(session: ImapSession, uids: number[], validity: string): Promise<Fingerprint[]> {
  const usual = await read(session, uids, USUAL, validity);
  const vague = [...usual.values()].flatMap(({ uid, isVague }) => (isVague ? uid : []));
  const thorough = await read(session, vague, THOROUGH, validity);
  return uids.flatMap((uid) => (usual.get(uid)?.isVague ? thorough : usual).get(uid) ?? []);
}

type Reading = Fingerprint & { isVague: boolean };

async function read(
  { ask }: ImapSession,
  uids: number[],
  query: FetchQueryObject,
  validity: string,
): Promise<Map<number, Reading>> {
  const found = new Map<number, Reading>();
  if (uids.length === 0) return found;
  await ask(async (client) => {
    for await (const row of client.fetch(uids.join(), query, { uid: true })) {
      // A server may also report a change of flags here, or answer for one message in several rows.
      if (row.headers && row.bodyParts && row.bodyStructure && row.internalDate) found.set(row.uid, readingOf(row));
    }
  }).catch(unlessDeclined);

  // One by one, so that a message which the server cannot read does not hide the others.
  for (const uid of uids.filter((each) => !found.has(each))) {
    const row = await ask((client) => client.fetchOne(String(uid), query, { uid: true })).catch(unlessDeclined);
    if (row === false) continue;
    const unreadable = { uid, key: `unreadable ${validity} ${uid}`, receivedAt: Date.now(), isVague: false };
    found.set(uid, row ? readingOf(row) : unreadable);
  }
  return found;
}

function unlessDeclined(error: unknown): undefined {
  if (!(error instanceof Declined)) throw error;
}

function readingOf({ uid, headers, bodyParts, bodyStructure, internalDate }: FetchMessageObject): Reading {
  const head = headers?.toString("latin1") ?? "";
  // Servers differ in the order, the case and the folding of the headers that they give.
  const lines = head
    .split(/\r?\n(?![ \t])/)
    .map((line) => line.replace(/[ \t\r\n]+/g, "").replace(/^[^:]*/, (name) => name.toLowerCase()))
    .filter(Boolean)
    .sort();
  const key = createHash("sha256")
    .update(JSON.stringify([lines, sizesOf(bodyStructure)]))
    .update(bodyParts?.get("text") ?? "")
    .digest("base64url");
  const isVague = [/^message-id:./, /^date:./].some((header) => !lines.some((line) => header.test(line)));
  const sentAt = Date.parse(/^date:(.*)/im.exec(head)?.[1] ?? "") || undefined;
  return { uid, key, receivedAt: new Date(internalDate ?? 0).getTime() || Date.now(), sentAt, isVague };
}

function sizesOf(part: MessageStructureObject | undefined): number[] {
  return part?.childNodes?.flatMap(sizesOf) ?? [part?.size ?? 0];
}
