import { expect, test } from "vitest";
import type { Message } from "../conversation.ts";
import { namedParameter } from "../model-fault.ts";
import { chatMessages, expendableInHistory } from "./chat-messages.ts";

test("a reply goes between a tool's result and the user's message, once Mistral has refused that order", () => {
  const call = { id: "a1b2c3d4e", name: "find", arguments: "{}", extras: {} };
  const messages: Message[] = [
    { role: "user", text: "Find it." },
    { role: "assistant", text: "", calls: [call], extras: {}, origin: "" },
    { role: "tool", call, text: "Found." },
    { role: "user", text: "Thanks." },
  ];
  const roles = (refused: string[]): string =>
    chatMessages({ system: "", messages, refused })
      .map(({ role }) => role)
      .join(" ");
  const refused = namedParameter("Unexpected role 'user' after role 'tool'", expendableInHistory(messages));
  expect(roles([])).toBe("system user assistant tool user");
  expect(roles([refused ?? ""])).toBe("system user assistant tool assistant user");
});
