import { MAX_MAIL_MB, type MailConfig } from "../../../../shared/triggers/mail.ts";
import { MB, memory } from "../../../platform/memory/index.ts";
import { inThread } from "../../../platform/threads/index.ts";
import type { FoundMessage, ListedMessage } from "../../../tools/index.ts";
import { checkMailbox, watchMailbox } from "../../connects/index.ts";
import { whyIgnored } from "./mail-loops.ts";
import type readMail from "./read-mail.thread.ts";
import type { EventContent, Item, Look, Source } from "./source.ts";

/** For each byte of a message: while it is fetched, which may be as base64 in JSON, and while it is taken apart. */
const BYTES_IN_MEMORY = { fetching: 6, reading: 8 };
const READING_MS = 60_000;

export const mailSource: Source<MailConfig> = {
  check: ({ db }, owner, { connect }) => checkMailbox(db, owner.id, connect, "config.connect"),
  reads: (_services, _owner, { connect, folder }) =>
    `Each new message in ${folder} of your mailbox (${connect}), from your trigger`,
  identity: ({ connect, folder }) => [connect, folder.toUpperCase() === "INBOX" ? "INBOX" : folder],
  look(look): Promise<void> {
    const { services, owner, appId, config, purpose, cursor, signal } = look;
    const itemOf = (message: ListedMessage): Item => ({ key: message.key, load: () => load(look, message) });
    return watchMailbox(
      services,
      { connect: config.connect, userId: owner.id, appId, signal },
      {
        folder: config.folder,
        purpose,
        cursor,
        unseen: (keys) => look.unseen(keys),
        take: (messages, next) => look.take(messages.map(itemOf), next),
      },
    );
  },
};

async function load(look: Look<MailConfig>, listed: ListedMessage): Promise<EventContent | undefined> {
  const message = await listed.find();
  if (!message) return undefined;
  if (message.size > MAX_MAIL_MB * MB) return refused(message, TOO_LARGE);
  const requester = { owner: look.owner.id, signal: look.signal };
  return memory.using(message.size * BYTES_IN_MEMORY.fetching, { ...requester, level: "data" }, async () => {
    const raw = await message.download();
    if (!raw) return undefined;
    if ("withheld" in raw) return refused(message, `The mail server could not give this message. ${raw.withheld}`);
    if (raw.length > MAX_MAIL_MB * MB) return refused(message, TOO_LARGE);
    const options = { ...requester, bytes: raw.length * BYTES_IN_MEMORY.reading, deadlineMs: READING_MS };
    const mail = await inThread<typeof readMail>("read-mail", raw, options);
    if (!mail) return refused(message, "This message takes too much time or memory to read.");
    if ("damage" in mail) return refused(message, `This message is damaged. ${mail.damage}`);

    const { fields, thread, files } = mail;
    return {
      event: {
        id: message.id,
        thread_id: message.threadId ?? thread ?? message.id,
        ...fields,
        date: fields.date ?? message.receivedAt?.toISOString() ?? null,
      },
      files: files.map(({ name, mime, bytes }) => ({ name, mime, size: bytes.length, bytes: () => bytes })),
      title: titleOf(fields.subject),
      ignored: whyIgnored({ ...message, ...fields, headers: mail.headers }, look.config),
    };
  });
}

const TOO_LARGE = `This message is over the limit of ${MAX_MAIL_MB} MB, which is about 25 MB of attachments.`;

function refused({ subject }: FoundMessage, reason: string): EventContent {
  return { event: null, title: titleOf(subject), refused: reason };
}

function titleOf(subject: string): string {
  return subject.trim() || "(no subject)";
}
