import { z } from "zod";
import { pollingShape } from "./polling.ts";

export const mailConfigSchema = z.strictObject({
  connect: z
    .string()
    .min(1)
    .max(100)
    .describe("The id of a connect that has a mailbox: yours, or the App's shared one"),
  folder: z.string().min(1).max(500).default("INBOX"),
  include_automated: z
    .boolean()
    .optional()
    .describe("Also start on notifications and bulk mail. Automatic replies and bounces never start a run"),
  ...pollingShape,
});
export type MailConfig = z.output<typeof mailConfigSchema>;

/** As it travels, which is about 25 MB of attachments. */
export const MAX_MAIL_MB = 35;

/** On all mail that Stagecraft sends, so that none of it starts a run. */
export const OWN_MAIL_HEADER = "X-Stagecraft-Sent";

export const mailFolderSchema = z.object({
  id: z.string().describe("What a trigger's `folder` takes"),
  name: z.string(),
});
export type MailFolder = z.output<typeof mailFolderSchema>;

// biome-ignore format: a list of names
export const MAIL_EVENT_KEYS = [
  "id", "thread_id", "from", "from_name", "to", "cc", "reply_to", "subject", "text", "html", "date", "message_id", "files",
];
