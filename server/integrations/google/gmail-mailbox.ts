import { z } from "zod";
import type { MailFolder } from "../../../shared/triggers/mail.ts";
import {
  ConnectFault,
  type FoundMessage,
  type IntegrationApi,
  type ListedMessage,
  type Mailbox,
  type MailWatch,
  oldUntil,
  pastSchema,
} from "../../tools/index.ts";
import { getMessage, getSummary, headerOf, listPage, unlessGone } from "./gmail.ts";

const ME = "/gmail/v1/users/me";
/** The most that Gmail gives. */
const PAGE = 500;
/** A first look notes this much of the old mail by its ids. The rest is told by its date. */
const OLD_PAGES = 40;

/** Of Gmail's own labels, those that arriving mail is found under. */
const SYSTEM_FOLDERS = new Map([
  ["INBOX", "Inbox"],
  ["STARRED", "Starred"],
  ["IMPORTANT", "Important"],
  ["CATEGORY_PERSONAL", "Primary"],
  ["CATEGORY_UPDATES", "Updates"],
  ["CATEGORY_PROMOTIONS", "Promotions"],
  ["CATEGORY_SOCIAL", "Social"],
  ["CATEGORY_FORUMS", "Forums"],
]);

const STANDINGS = [
  ["DRAFT", "draft"],
  ["SPAM", "spam"],
  ["TRASH", "trash"],
  ["SENT", "sent"],
] as const;

const cursorSchema = pastSchema.extend({
  address: z.string(),
  /** The label's id, which outlasts a change of its name. */
  label: z.string(),
  history: z.string(),
});
type Cursor = z.output<typeof cursorSchema>;

const profileSchema = z.object({ emailAddress: z.string(), historyId: z.string() });

const labelsSchema = z.object({
  labels: z.array(z.object({ id: z.string(), name: z.string(), type: z.string().optional() })).default([]),
});

const changesSchema = z
  .array(
    z.object({
      message: z.object({ id: z.string(), labelIds: z.array(z.string()).optional() }),
      labelIds: z.array(z.string()).default([]),
    }),
  )
  .default([]);

const recordSchema = z.object({ messagesAdded: changesSchema, labelsAdded: changesSchema });

const historySchema = z.object({
  history: z.array(recordSchema.extend({ id: z.string() })).default([]),
  historyId: z.string(),
  nextPageToken: z.string().optional(),
});

export const gmailMailbox: Mailbox = {
  permission: "mail_read",
  folders: async ({ api }) => (await listLabels(api)).map(({ id, name }) => ({ id, name })),
  async look({ api }, watch): Promise<void> {
    const profile = await api.ask({ to: "gmail", path: `${ME}/profile` }, profileSchema);
    const stored = cursorSchema.safeParse(watch.cursor).data;
    const { emailAddress: address, historyId: history } = profile;
    const own = stored?.address === address ? stored : undefined;
    if (own?.history === history) return;

    const now = Date.now();
    const label = await findLabel(api, watch.folder, own?.label);
    const present = { beganAt: now, unnotedUntil: null, ...own, address, label, history, caughtUpAt: now };
    const look = new LabelLook(api, watch, present);
    if (watch.purpose === "sample") return look.takeNewest();
    if (watch.purpose === "baseline") return look.noteOld();
    // Another person's mailbox begins afresh, or all that it holds would pass for new.
    if (stored && !own) return watch.take([], { ...present, unnotedUntil: now });
    if (!own || !(await look.followHistory(own))) await look.takeUnseen(own ? oldUntil(own) : null);
  },
};

/** A label of the person's own goes by its name, which is what they would write. */
async function listLabels(api: IntegrationApi): Promise<(MailFolder & { label: string })[]> {
  const { labels } = await api.ask({ to: "gmail", path: `${ME}/labels` }, labelsSchema);
  const system = [...SYSTEM_FOLDERS].filter(([id]) => labels.some((label) => label.id === id));
  const own = labels.filter(({ type }) => type === "user").sort((one, other) => one.name.localeCompare(other.name));
  return [
    ...system.map(([id, name]) => ({ id, name, label: id })),
    ...own.map(({ id, name }) => ({ id: name, name, label: id })),
  ];
}

async function findLabel(api: IntegrationApi, folder: string, lastFound: string | undefined): Promise<string> {
  if (SYSTEM_FOLDERS.has(folder)) return folder;
  const labels = await listLabels(api);
  const found =
    labels.find(({ label }) => label === lastFound) ??
    labels.find(({ id, label }) => id === folder || label === folder) ??
    labels.find(({ name }) => name.toLowerCase() === folder.toLowerCase());
  if (!found) throw new ConnectFault(`Your Gmail has no label “${folder}” that mail arrives under. Choose another.`);
  return found.label;
}

class LabelLook {
  readonly #api: IntegrationApi;
  readonly #watch: MailWatch;
  /** Taken before anything is listed, so that what comes meanwhile is in the next look's history. */
  readonly #present: Cursor;

  constructor(api: IntegrationApi, watch: MailWatch, present: Cursor) {
    this.#api = api;
    this.#watch = watch;
    this.#present = present;
  }

  async takeNewest(): Promise<void> {
    const { messages } = await listPage(this.#api, { labelIds: this.#present.label, maxResults: 1 });
    await this.#take(messages.map(({ id }) => id));
  }

  async noteOld(): Promise<void> {
    let pages = 0;
    for await (const ids of this.#pages(null)) {
      if (pages++ === OLD_PAGES) break;
      await this.#take(ids);
    }
    await this.#take([], { ...this.#present, unnotedUntil: pages > OLD_PAGES ? this.#present.beganAt : null });
  }

  /** False when Gmail no longer has the history from there, as it may not after a week. */
  async followHistory(from: Cursor): Promise<boolean> {
    const { label } = this.#present;
    const query = {
      startHistoryId: from.history,
      labelId: label,
      historyTypes: ["messageAdded", "labelAdded"],
      maxResults: PAGE,
    };
    let pageToken: string | undefined;
    do {
      const request = { to: "gmail", path: `${ME}/history`, query: { ...query, pageToken } };
      const page = await this.#api.ask(request, historySchema).catch(unlessGone);
      if (!page) return false;
      pageToken = page.nextPageToken;
      const cursor = pageToken
        ? { ...from, history: page.history.at(-1)?.id ?? from.history }
        : { ...this.#present, history: page.historyId };
      const ids = new Set(page.history.flatMap((record) => arrivalsIn(record, label)));
      await this.#take([...ids], cursor);
    } while (pageToken);
    return true;
  }

  /** Gmail lists the newest first, so the ids of all that is new are gathered before any is taken. */
  async takeUnseen(after: number | null): Promise<void> {
    const pages: string[][] = [];
    for await (const ids of this.#pages(after)) {
      const unseen = await this.#watch.unseen(ids);
      pages.push(ids.filter((id) => unseen.has(id)));
    }
    for (const ids of pages.reverse()) await this.#take(ids.reverse());
    await this.#take([], this.#present);
  }

  /** Without spam and trash, which Gmail leaves out unless it is asked for them. */
  async *#pages(after: number | null): AsyncIterable<string[]> {
    const q = after === null ? "-in:drafts" : `-in:drafts after:${Math.floor(after / 1000)}`;
    let pageToken: string | undefined;
    do {
      const page = await listPage(this.#api, { labelIds: this.#present.label, q, maxResults: PAGE, pageToken });
      yield page.messages.map(({ id }) => id);
      pageToken = page.nextPageToken;
    } while (pageToken);
  }

  #take(ids: string[], cursor?: Cursor): Promise<void> {
    const messages = ids.map((id): ListedMessage => ({ key: id, find: () => this.#find(id) }));
    return this.#watch.take(messages, cursor);
  }

  async #find(id: string): Promise<FoundMessage | undefined> {
    const message = await getSummary(this.#api, id);
    if (!message) return undefined;
    return {
      id,
      threadId: message.threadId,
      subject: await headerOf(message, "subject"),
      size: message.sizeEstimate,
      receivedAt: new Date(message.internalDate),
      ownAddresses: [this.#present.address],
      standing: STANDINGS.find(([label]) => message.labelIds.includes(label))?.[1],
      download: async () => {
        const whole = await getMessage(this.#api, id, { format: "raw" }).catch(unlessGone);
        return whole && Buffer.from(whole.raw, "base64url");
      },
    };
  }
}

/** Spam is left unseen, so that it starts a run if it is rescued. A record need not name a message's labels. */
function arrivalsIn({ messagesAdded, labelsAdded }: z.output<typeof recordSchema>, label: string): string[] {
  return [
    ...messagesAdded.filter(({ message }) => message.labelIds?.includes(label) ?? true),
    ...labelsAdded.filter(({ labelIds }) => labelIds.includes(label)),
  ]
    .filter(({ message }) => !message.labelIds?.some((id) => id === "DRAFT" || id === "SPAM" || id === "TRASH"))
    .map(({ message }) => message.id);
}
