import { randomUUID } from "node:crypto";
import { z } from "zod";
import { toolFileSchema } from "../../../shared/run/tool-file.ts";
import { type ApiCall, type ApiRequest, ConnectFault, defineTool, succeeded } from "../../tools/index.ts";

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
      await upload("messages/send", { threadId: mail.thread_id }, mail),
      sentSchema,
    );
    return succeeded({ id, thread_id: threadId });
  },
});

/** The upload address takes far larger messages than the JSON one. */
async function upload(path: string, metadata: object, mail: Mail): Promise<ApiRequest> {
  const message = await compose(mail);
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

async function compose({ to, cc, bcc, subject, body, attachments = [], in_reply_to }: Mail): Promise<Buffer> {
  const { default: MailComposer } = await import("nodemailer/lib/mail-composer");
  const message = new MailComposer({
    to,
    cc,
    bcc,
    subject,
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
