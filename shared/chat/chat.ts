import { z } from "zod";
import { jsonValue } from "../json.ts";
import { artifactSchema } from "../run/run.ts";
import { runErrorSchema } from "../run/run-error.ts";
import { usageSchema } from "../run/usage.ts";

export const LONGEST_MESSAGE = 50_000;

export const questionSchema = z.object({
  question: z.string().trim().min(1),
  options: z.array(z.string()).max(8).optional().describe("Likely answers, to pick with a click"),
});
export type Question = z.output<typeof questionSchema>;

/** What a tool returned. */
const fileSchema = z.object({ id: z.string(), name: z.string(), mime: z.string(), size: z.number() });
export type ChatFile = z.output<typeof fileSchema>;

const text = z.string();

const bodySchema = z.discriminatedUnion("role", [
  z.object({ role: z.literal("user"), text }),
  z.object({ role: z.literal("assistant"), text, reasoning: text, questions: z.array(questionSchema).optional() }),
  z.object({ role: z.literal("tool"), text, tool: z.string(), arguments: jsonValue, ok: z.boolean() }),
  z.object({
    role: z.literal("notice"),
    text,
    level: z.enum(["info", "warning", "error"]),
    code: runErrorSchema.shape.code.optional(),
    edits: z.enum(["kept", "undone"]).optional().describe("It says what became of the edits before it"),
    undone: z.array(z.number()).optional().describe("The `seq` of each tool call that was undone"),
  }),
  z.object({ role: z.literal("file"), text, file: fileSchema }),
  z.object({ role: z.literal("app"), text, app_id: z.string() }),
  z.object({ role: z.literal("proposal"), text, proposal_id: z.string() }),
  z.object({ role: z.literal("revision"), text, artifact: artifactSchema }),
]);
export type MessageBody = z.output<typeof bodySchema>;

/** `seq` rises within a chat. It has gaps where deltas were dropped. */
const messageSchema = z.object({ id: z.string(), seq: z.number() }).and(bodySchema);
export type ChatMessage = z.output<typeof messageSchema>;

/** What waits for the user's word: a change to an App, or a call of a tool that changes something outside. */
const chatProposalSchema = z.object({
  id: z.string(),
  kind: z.enum(["change", "call"]),
  status: z
    .enum(["pending", "approved", "rejected", "replaced", "cancelled", "unknown"])
    .describe("`unknown`: the call was sent, and no answer was stored"),
  summary: z.string(),
  to_draft: z.boolean().describe("Approving it changes the App's draft, and saves no version"),
  base_version: z.number().nullable(),
  saved_version: z.number().nullable(),
  call: z.object({ tool: z.string(), arguments: jsonValue }).nullable(),
});
export type ChatProposal = z.output<typeof chatProposalSchema>;

export const chatSummarySchema = z.object({
  id: z.string(),
  kind: z.enum(["plain", "build", "edit", "debug", "artifact"]),
  title: z.string(),
  status: z.enum(["idle", "working", "waiting"]).describe("`waiting`: a call needs the user's approval"),
  app_id: z.string().nullable(),
  execution_id: z.string().nullable(),
  artifact_id: z.string().nullable(),
  usage: usageSchema,
  updated_at: z.string(),
});
export type ChatSummary = z.output<typeof chatSummarySchema>;

export const chatSchema = chatSummarySchema.extend({
  messages: z.array(messageSchema),
  proposals: z.array(chatProposalSchema),
});
export type Chat = z.output<typeof chatSchema>;

/** The `seq` of each edit that was made and then undone. */
export function undoneEdits(messages: MessageBody[]): ReadonlySet<number> {
  return new Set(messages.flatMap((message) => (message.role === "notice" && message.undone) || []));
}
