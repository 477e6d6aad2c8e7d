import { expect, it } from "vitest";
import { EXAMPLE_APP } from "../../server/features/chat/builder/instructions.ts";
import type { Runner } from "../../server/kernel/testing/runner.ts";
import type { AppDefinition } from "../../shared/app/definition.ts";
import type { Chat } from "../../shared/chat/chat.ts";
import { BRIEF, BUILDER_REQUESTS, type BuilderRequest } from "./builder-requests.ts";
import { startLiveProduct } from "./live-product.ts";

/** Under the five minutes for which Node's fetch waits for an answer. */
const WAIT_SECONDS = 280;
/** A reply that takes longer than so many waits has failed. */
const MOST_WAITS = 4;

interface Score {
  isValid: boolean;
  faults: string[];
}

async function converse(runner: Runner, about: object, text: string): Promise<Chat> {
  const path = `/api/chats/${(await runner.call("POST", "/api/chats", about)).id}`;
  async function say(said: string): Promise<Chat> {
    let chat: Chat = await runner.call("POST", `${path}/messages`, { text: said });
    for (let waits = 0; waits < MOST_WAITS && chat.status === "working"; waits++) {
      chat = await runner.call("GET", `${path}?wait=${WAIT_SECONDS}`);
    }
    return chat;
  }
  const { messages, status } = await say(text);
  const last = messages.at(-1);
  if (status === "idle" && last?.role === "assistant" && last.questions) await say("You decide.");
  return runner.call("POST", `${path}/stop`);
}

async function attempt(runner: Runner, { text, checks, mayChange }: BuilderRequest): Promise<Score> {
  const edited = mayChange && (await runner.call("POST", "/api/apps", BRIEF)).id;
  const chat = await converse(runner, edited ? { app_id: edited } : { build: true }, text);
  console.log(
    `\n${chat.messages.map(({ role, text }) => `  [${role}] ${JSON.stringify(text).slice(0, 800)}`).join("\n")}`,
  );
  const proposal = chat.proposals.find(({ status }) => status === "pending");
  if (!(edited ? proposal : chat.app_id)) return { isValid: false, faults: ["no valid App"] };

  if (proposal) await runner.call("POST", `/api/chats/${chat.id}/proposals/${proposal.id}`, { action: "approved" });
  const app: AppDefinition & { version: number } = await runner.call("GET", `/api/apps/${chat.app_id}`);
  if (app.name === EXAMPLE_APP.name && app.stages[0]?.id === EXAMPLE_APP.stages[0]?.id) {
    return { isValid: false, faults: ["only a copy of the prompt's example"] };
  }
  const faults = Object.entries(checks).flatMap(([name, holds]) => (holds(app) ? [] : `lacks: ${name}`));
  if (!mayChange) return { isValid: true, faults };
  const { changes } = await runner.call("GET", `/api/apps/${edited}/diff?from=1&to=${app.version}`);
  const unasked = changes.map(({ path }: { path: string }) => path).filter((path: string) => !mayChange.test(path));
  return { isValid: true, faults: [...faults, ...unasked.map((path: string) => `changed unasked: ${path}`)] };
}

it("scores the builder on 15 requests", { timeout: 6 * 60 * 60_000 }, async () => {
  const runner = await startLiveProduct();
  const scores: Score[] = [];
  const lines: string[] = [];
  for (const request of BUILDER_REQUESTS) {
    const score = await attempt(runner, request);
    scores.push(score);
    lines.push([`${score.faults.length > 0 ? "FAIL" : "pass"} ${request.text}`, ...score.faults].join("\n       "));
    console.log(lines.at(-1));
  }
  const passed = scores.filter(({ faults }) => faults.length === 0).length;
  const valid = scores.filter(({ isValid }) => isValid).length;
  console.log(`\n${lines.join("\n")}\n\nBuilder score: ${passed} of ${scores.length} as asked; ${valid} valid.`);
  // The score is the model's as much as the product's. Only a builder that makes nothing at all fails.
  expect(valid).toBeGreaterThan(0);
});
