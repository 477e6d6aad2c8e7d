import { z } from "zod";
import { pollingShape } from "./polling.ts";

export const mailConfigSchema = z.strictObject({
  connect: z.string().min(1).max(100).describe("The id of one of your connects that has a mailbox"),
  folder: z.string().min(1).max(500).default("INBOX"),
  ...pollingShape,
});
export type MailConfig = z.output<typeof mailConfigSchema>;
