import { randomUUID } from "node:crypto";
import type { Address, Attachment, Email } from "postal-mime";
import { z } from "zod";
import type { JsonObject } from "../../../shared/json.ts";
import { toolFileSchema } from "../../../shared/run/tool-file.ts";
import { OWN_MAIL_HEADER } from "../../../shared/triggers/mail.ts";
import { mendWestern } from "../../platform/content/index.ts";
import {
  type ApiCall,
  type ApiRequest,
  ConnectFault,
  defineTool,
  type IntegrationApi,
  inFives,
  limitArgument,
  pageArgument,
  segment,
  succeeded,
} from "../../tools/index.ts";

const MESSAGES = "/gmail/v1/users/me/messages";
const DAY_S = 86_400;

/** With no match, `messages` is left out. */
const pageSchema = z.object({
  messages: z.array(z.object({ id: z.string() })).default([]),
  nextPageToken: z.string().optional(),
});

const messageSchema = z.object({
  id: z.string(),
  threadId: z.string(),
  labelIds: z.array(z.string()).default([]),
  internalDate: z.coerce.number(),
  sizeEstimate: z.number().default(0),
  snippet: z.string().default(""),
  payload: z.object({ headers: z.array(z.object({ name: z.string(), value: z.string() })).default([]) }).optional(),
  raw: z.string().default(""),
});
type Message = z.output<typeof messageSchema>;

const idArgument = z.string().describe("The message's id, from gmail_list_messages.");

export const listMessages = defineTool({
  name: "gmail_list_messages",
  description: "Lists the runner's mail, newest first: id, sender, subject, date and the first words of each message.",
  parameters: z.strictObject({
    query: z.string().optional().describe("A Gmail search, like: in:inbox is:unread from:billing@example.com"),
    days_back: z.number().positive().max(36_500).optional().describe("Only mail from this many days."),
    limit: limitArgument("messages", 20, 100),
    page: pageArgument,
  }),
  async call({ query, days_back, limit, page }, { api }: ApiCall) {
    // A date in `after:` means midnight in California, so seconds are given instead.
    const since = days_back && `after:${Math.max(0, Math.floor(Date.now() / 1000 - days_back * DAY_S))}`;
    const q = [query, since].filter(Boolean).join(" ") || undefined;
    const found = await listPage(api, { q, maxResults: limit, pageToken: page });
    const messages = await inFives(found.messages, ({ id }) => summaryOf(api, id));
    return succeeded({ messages: messages.flat(), next_page: found.nextPageToken ?? null });
  },
});

export const readMessage = defineTool({
  name: "gmail_read_message",
  description: "Reads one message: its addresses, its text and the names of its attachments.",
  parameters: z.strictObject({ id: idArgument }),
  async call({ id }, { api }: ApiCall) {
    const { message, mail } = await fetchMail(api, id);
    return succeeded({
      ...factsOf(message),
      message_id: mail.messageId ?? null,
      from: spell(mail.from && [mail.from]),
      reply_to: spell(mail.replyTo),
      to: spell(mail.to),
      cc: spell(mail.cc),
      subject: mendWestern(mail.subject ?? ""),
      body: mendWestern(mail.text?.trim() || (await textOfHtml(mail.html ?? ""))),
      attachments: mail.attachments.map((attachment, index) => {
        const { name, mime, bytes } = fileOf(attachment, index);
        return { number: index + 1, name, mime, size: bytes.length };
      }),
    });
  },
});

export const getAttachment = defineTool({
  name: "gmail_get_attachment",
  description: "Fetches one attachment of a message, as a file.",
  parameters: z.strictObject({
    id: idArgument,
    number: z
      .int()
      .min(1)
      .max(1000)
      .default(1)
      .describe("Which attachment, as gmail_read_message numbers them. The first when left out."),
  }),
  async call({ id, number }, { api }: ApiCall) {
    const { attachments } = (await fetchMail(api, id)).mail;
    const attachment = attachments[number - 1];
    if (!attachment) throw new ConnectFault(`That message has no attachment ${number}. It has ${attachments.length}.`);
    const { name, mime, bytes } = fileOf(attachment, number - 1);
    return succeeded({ file: { name, mime, base64: bytes.toString("base64") } });
  },
});

export function listPage(api: IntegrationApi, query: ApiRequest["query"]): Promise<z.output<typeof pageSchema>> {
  return api.ask({ to: "gmail", path: MESSAGES, query }, pageSchema);
}

export function getMessage(api: IntegrationApi, id: string, query: ApiRequest["query"]): Promise<Message> {
  return api.ask({ to: "gmail", path: `${MESSAGES}/${segment(id)}`, query }, messageSchema);
}

/** Undefined for a message that was deleted after it was listed. */
export function getSummary(api: IntegrationApi, id: string): Promise<Message | undefined> {
  return getMessage(api, id, { format: "metadata", metadataHeaders: ["From", "To", "Subject"] }).catch(unlessGone);
}

export function unlessGone(error: unknown): undefined {
  if (!(error instanceof ConnectFault && error.traits.status === 404)) throw error;
}

export async function headerOf({ payload }: Message, wanted: string): Promise<string> {
  const { decodeWords } = await import("postal-mime");
  return mendWestern(decodeWords(payload?.headers.find(({ name }) => name.toLowerCase() === wanted)?.value ?? ""));
}

async function summaryOf(api: IntegrationApi, id: string): Promise<JsonObject[]> {
  const message = await getSummary(api, id);
  if (!message) return [];
  const [from = "", to = "", subject = ""] = await Promise.all(
    ["from", "to", "subject"].map((name) => headerOf(message, name)),
  );
  return [{ ...factsOf(message), from, to, subject, snippet: unescapeSnippet(message.snippet) }];
}

/** The raw message, since its parts keep their own charsets and transfer encodings. */
async function fetchMail(api: IntegrationApi, id: string): Promise<{ message: Message; mail: Email }> {
  const message = await getMessage(api, id, { format: "raw" });
  const { default: PostalMime } = await import("postal-mime");
  const mail = await PostalMime.parse(Buffer.from(message.raw, "base64url")).catch((error: unknown) => {
    throw new ConnectFault(`That message cannot be read. ${error}`);
  });
  return { message, mail };
}

function factsOf({ id, threadId, internalDate, labelIds }: Message): JsonObject {
  const date = new Date(internalDate).toISOString();
  return { id, thread_id: threadId, date, unread: labelIds.includes("UNREAD"), labels: labelIds };
}

function spell(addresses: Address[] = []): string {
  return addresses
    .flatMap((entry) => entry.group ?? [entry])
    .map(({ name, address }) =>
      name ? `${/[",<>:;@]/.test(name) ? JSON.stringify(name) : name} <${address}>` : address,
    )
    .join(", ");
}

function fileOf(
  { filename, mimeType, content }: Attachment,
  index: number,
): { name: string; mime: string; bytes: Buffer } {
  const bytes = typeof content === "string" ? Buffer.from(content) : Buffer.from(new Uint8Array(content));
  return { name: filename ?? `attachment-${index + 1}`, mime: mimeType, bytes };
}

async function textOfHtml(html: string): Promise<string> {
  const { NodeHtmlMarkdown } = await import("node-html-markdown");
  return NodeHtmlMarkdown.translate(html, { ignore: ["img", "style", "script", "head"] });
}

/** Gmail escapes a snippet as HTML. */
function unescapeSnippet(snippet: string): string {
  const characters = new Map(Object.entries({ amp: "&", lt: "<", gt: ">", quot: '"', "#39": "'" }));
  return snippet.replace(/&(#?\w+);/g, (entity, name) => characters.get(name) ?? entity);
}

const MAX_MESSAGE_MB = 35;

const addresses = z
  .string()
  .refine(
    (text) => text.includes("@") && !/[\r\n]/.test(text),
    "Write addresses on one line, with commas between them.",
  );

const mailShape = {
  to: addresses.describe("Addresses, with commas between them."),
  subject: z.string().default("").describe("One line."),
  body: z.string().default("").describe("Plain text."),
  cc: addresses.optional(),
  bcc: addresses.optional(),
  attachments: z.array(toolFileSchema).optional().describe("Files to attach."),
  thread_id: z.string().optional().describe("For a reply: the thread_id of the message that it answers."),
  in_reply_to: z
    .string()
    .optional()
    .describe("For a reply: that message's message_id. Keep its subject, after “Re: ”."),
};
type Mail = z.output<z.ZodObject<typeof mailShape>>;

const sentSchema = z.object({ id: z.string(), threadId: z.string() });

export const createDraft = defineTool({
  name: "gmail_create_draft",
  description: "Saves a draft in the runner's mailbox, for them to read and send. Nothing is sent.",
  parameters: z.strictObject(mailShape),
  async call(mail, { api }: ApiCall) {
    const request = await upload("drafts", { message: { threadId: mail.thread_id } }, mail);
    const { id, message } = await api.ask(request, z.object({ id: z.string(), message: sentSchema }));
    return succeeded({ draft_id: id, id: message.id, thread_id: message.threadId });
  },
});

export const sendMessage = defineTool({
  name: "gmail_send_message",
  description: "Sends a message from the runner's address. It cannot be taken back.",
  parameters: z.strictObject(mailShape),
  async call(mail, { api }: ApiCall) {
    const { id, threadId } = await api.ask(
      await upload("messages/send", { threadId: mail.thread_id }, mail, { [OWN_MAIL_HEADER]: "yes" }),
      sentSchema,
    );
    return succeeded({ id, thread_id: threadId });
  },
});

/** The upload address takes far larger messages than the JSON one. */
async function upload(
  path: string,
  metadata: object,
  mail: Mail,
  headers: Record<string, string> = {},
): Promise<ApiRequest> {
  const message = await compose(mail, headers);
  if (message.length > MAX_MESSAGE_MB * 1024 * 1024) {
    throw new ConnectFault(`With its attachments encoded, the message is over Gmail's limit of ${MAX_MESSAGE_MB} MB.`);
  }
  const boundary = randomUUID();
  const part = (type: string): string => `--${boundary}\r\nContent-Type: ${type}\r\n\r\n`;
  const body = Buffer.concat([
    Buffer.from(`${part("application/json; charset=UTF-8")}${JSON.stringify(metadata)}\r\n${part("message/rfc822")}`),
    message,
    Buffer.from(`\r\n--${boundary}--`),
  ]);
  return {
    method: "POST",
    to: "gmail",
    path: `/upload/gmail/v1/users/me/${path}`,
    query: { uploadType: "multipart" },
    bytes: { type: `multipart/related; boundary=${boundary}`, body },
  };
}

async function compose(
  { to, cc, bcc, subject, body, attachments = [], in_reply_to }: Mail,
  headers: Record<string, string>,
): Promise<Buffer> {
  const { default: MailComposer } = await import("nodemailer/lib/mail-composer");
  const message = new MailComposer({
    to,
    cc,
    bcc,
    subject,
    headers,
    text: body,
    inReplyTo: in_reply_to,
    references: in_reply_to,
    attachments: attachments.map(({ name, mime, base64 }) => ({
      filename: name,
      contentType: mime,
      content: Buffer.from(base64, "base64"),
    })),
  }).compile();
  // Gmail takes its recipients from the headers, and removes this one itself.
  message.keepBcc = true;
  return message.build();
}
