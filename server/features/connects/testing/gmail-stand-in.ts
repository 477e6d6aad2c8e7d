import { hash } from "node:crypto";
import type { ApiAnswer, ApiCall } from "./api-stand-in.ts";

interface Stored {
  id: string;
  threadId: string;
  labelIds: string[];
  raw: Buffer;
  internalDate: number;
}

interface Change {
  id: number;
  message: Pick<Stored, "id" | "threadId" | "labelIds">;
  /** Left out when the message itself was added. */
  added?: string[];
}

const SYSTEM_LABELS = ["INBOX", "SENT", "DRAFT", "SPAM", "TRASH", "UNREAD", "STARRED", "CATEGORY_UPDATES"];
const NOT_FOUND = { status: 404, body: { error: { code: 404, message: "Requested entity was not found." } } };

/**
 * One mailbox, as @googleapis/gmail describes it: history ids with gaps, lists that leave out what is empty, the
 * newest message first, and 404 for history that has expired. Like Gmail, it may give less than a page was asked for.
 */
export class GmailStandIn {
  address: string;
  pageSize = 3;
  /** The person's own, as names by id. */
  readonly labels = new Map<string, string>();
  readonly messages: Stored[] = [];
  readonly #history: Change[] = [];
  #historyId = 1000;
  #oldestHistory = 0;

  constructor(address: string) {
    this.address = address;
  }

  add(raw: string | Buffer, labelIds = ["INBOX", "UNREAD"], { threadId = "", internalDate = Date.now() } = {}): Stored {
    const id = `${hash("sha1", this.address).slice(0, 8)}f${this.#historyId.toString(16)}`;
    const message = { id, threadId: threadId || `t${id}`, labelIds, raw: Buffer.from(raw), internalDate };
    this.messages.push(message);
    this.#record(message);
    return message;
  }

  relabel(message: Stored, labelIds: string[]): void {
    const added = labelIds.filter((label) => !message.labelIds.includes(label));
    message.labelIds = labelIds;
    this.#record(message, added);
  }

  delete(message: Stored): void {
    this.messages.splice(this.messages.indexOf(message), 1);
    this.#historyId += 7;
  }

  expireHistory(): void {
    this.#oldestHistory = this.#historyId;
  }

  answer({ method, path, query, bytes }: ApiCall): ApiAnswer {
    const [resource, id] = path.split("/users/me/")[1]?.split("/") ?? [];
    if (method === "POST") return id === "send" ? this.#send(bytes) : NOT_FOUND;
    if (resource === "profile") return { body: { emailAddress: this.address, historyId: String(this.#historyId) } };
    if (resource === "history") return this.#listHistory(query);
    if (resource === "messages") return id ? this.#get(id, query.format) : this.#list(query);
    if (resource !== "labels") return NOT_FOUND;
    const own = [...this.labels].map(([label, name]) => ({ id: label, name, type: "user" }));
    return { body: { labels: [...SYSTEM_LABELS.map((name) => ({ id: name, name, type: "system" })), ...own] } };
  }

  #record({ id, threadId, labelIds }: Stored, added?: string[]): void {
    this.#historyId += 7;
    this.#history.push({ id: this.#historyId, message: { id, threadId, labelIds }, added });
  }

  #page<T>(all: T[], { pageToken = "0", maxResults = "100" }: ApiCall["query"]) {
    const end = Number(pageToken) + Math.min(Number(maxResults), this.pageSize);
    const items = all.slice(Number(pageToken), end);
    return { items: items.length > 0 ? items : undefined, nextPageToken: end < all.length ? String(end) : undefined };
  }

  #listHistory(query: ApiCall["query"]): ApiAnswer {
    const start = Number(query.startHistoryId);
    if (!(start >= this.#oldestHistory)) return NOT_FOUND;
    const records = this.#history
      .filter(({ id, message }) => id > start && (!query.labelId || message.labelIds.includes(query.labelId)))
      .map(({ id, message, added }) => ({
        id: String(id),
        messages: [{ id: message.id, threadId: message.threadId }],
        ...(added ? { labelsAdded: [{ message, labelIds: added }] } : { messagesAdded: [{ message }] }),
      }));
    const { items, nextPageToken } = this.#page(records, query);
    return { body: { history: items, nextPageToken, historyId: String(this.#historyId) } };
  }

  #list(query: ApiCall["query"]): ApiAnswer {
    const { labelIds: wanted, q = "" } = query;
    const hidden = ["SPAM", "TRASH", ...(q.includes("-in:drafts") ? ["DRAFT"] : [])];
    const after = Number(/after:(\d+)/.exec(q)?.[1] ?? 0) * 1000;
    const found = this.messages
      .filter(({ labelIds }) => (!wanted || labelIds.includes(wanted)) && !labelIds.some((id) => hidden.includes(id)))
      .filter(({ internalDate }) => internalDate >= after)
      .sort((one, other) => one.internalDate - other.internalDate)
      .map(({ id, threadId }) => ({ id, threadId }));
    const { items, nextPageToken } = this.#page(found.reverse(), query);
    return { body: { messages: items, nextPageToken, resultSizeEstimate: found.length } };
  }

  #get(id: string, format = "full"): ApiAnswer {
    const message = this.messages.find((each) => each.id === id);
    if (!message) return NOT_FOUND;
    const { raw, internalDate, ...facts } = message;
    const head = raw.toString("utf8", 0, 4096).split("\r\n\r\n")[0] ?? "";
    const headers = [...head.matchAll(/^([\w-]+): (.*)$/gm)].map(([, name, value]) => ({ name, value }));
    const content = format === "raw" ? { raw: raw.toString("base64url") } : { payload: { headers } };
    return { body: { ...facts, internalDate: String(internalDate), sizeEstimate: raw.length, ...content } };
  }

  #send(upload: Buffer): ApiAnswer {
    const [, metadata = "{}", raw = ""] =
      /\r\n\r\n(.*?)\r\n--.*?message\/rfc822\r\n\r\n(.*)\r\n--[\w-]+--$/s.exec(upload.toString()) ?? [];
    const { id, threadId, labelIds } = this.add(`From: ${this.address}\r\n${raw}`, ["SENT"], JSON.parse(metadata));
    return { body: { id, threadId, labelIds } };
  }
}
