import { join } from "node:path";
import { z } from "zod";
import type { Reply } from "../scripted-model/reply.ts";
import type { ModelRequest } from "../scripted-model/request.ts";
import { SAMPLES } from "./sample.ts";

/** It has a folder for each commit that left work unfinished. A folder never changes. */
export const UNFINISHED = join(SAMPLES, "unfinished");

export const SECRET = "a secret for the sample";

/** A call's address is part of its key, so the service has to be where the sample's Apps and journals say. */
export const SERVICE_PORT = 24_817;

export const factsSchema = z.object({
  token: z.string(),
  /** The ids of the runs and of the chats, by the name of their case. */
  runs: z.record(z.string(), z.string()),
  chats: z.record(z.string(), z.string()),
  /** All that the service had received when the workspace was killed. */
  received: z.array(z.object({ method: z.string(), path: z.string(), key: z.string().optional(), body: z.string() })),
});

export type Facts = z.output<typeof factsSchema>;

export function unfinishedFiles(commit: string): { dump: string; backup: string; facts: string } {
  const folder = join(UNFINISHED, commit);
  return {
    dump: join(folder, "database.sql.gz"),
    backup: join(folder, "workspace.backup"),
    facts: join(folder, "facts.json"),
  };
}

/** The address of one call of one case, under the service's first route. */
export function addressOf(name: string, call: string): string {
  return `http://127.0.0.1:${SERVICE_PORT}/0/${name}/${call}`;
}

/** What the model does in each turn of a case: it posts to the call of that name, or asks. Then it says "Done." */
const CONVERSATIONS: Record<string, string[]> = {
  approval: ["first", "second"],
  question: ["first", "ask", "second"],
  agent: ["first", "second"],
  "agent-sending": ["first", "unanswered", "second"],
  "killed-child": ["first", "second"],
  "chat-approval": ["first", "second"],
  "chat-killed": ["first"],
  "chat-sending": ["unanswered"],
  "chat-queued": [],
};

export function promptOf(name: string): string {
  return `Carry out case ${name}.`;
}

export function caseOf({ prompt }: ModelRequest): string {
  return /Carry out case ([\w-]+)\./.exec(prompt)?.[1] ?? "";
}

/** It goes by the history alone, as a real model does, so a conversation that has lost a turn asks for its write again. */
export function replyTo(request: ModelRequest): Reply {
  const name = caseOf(request);
  const call = CONVERSATIONS[name]?.[request.turn];
  if (call === undefined) return "Done.";
  if (call === "ask") return { calls: [{ name: "ask_user", arguments: { question: "Which city?" } }] };
  return { calls: [{ name: "http_request", arguments: { method: "POST", url: addressOf(name, call) } }] };
}
