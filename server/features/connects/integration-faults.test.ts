import { expect, test } from "vitest";
import type { JsonObject } from "../../../shared/json.ts";
import type { ApiAnswer } from "./testing/api-stand-in.ts";
import { bodies, startToolRig, toolOf } from "./testing/tool-rig.ts";

const { api, call } = await startToolRig();

const POST = { channel: "#sales", text: "Hello" };
const limited = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": "1800000000" };

/** Its title; the arguments; the answers; the message; whether it may have happened all the same. */
const FAULTS: [string, JsonObject, ApiAnswer[], string, boolean][] = [
  [
    "slack_post_message with an error under 200",
    POST,
    bodies({ ok: false, error: "not_in_channel" }),
    "invite the bot",
    false,
  ],
  [
    "slack_post_message without a scope",
    POST,
    bodies({ ok: false, error: "missing_scope", needed: "chat:write" }),
    "needs the scope chat:write",
    false,
  ],
  ["slack_post_message with Slack's own fault", POST, bodies({ ok: false, error: "fatal_error" }), "had a fault", true],
  ["github_comment with a bare 503", { repo: "o/r", number: 1, body: "Yes" }, [{ status: 503 }], "had a fault", true],
  ["slack_post_message with no answer", POST, [{ drop: true }], "gave no whole answer", true],
  ["slack_post_message that is too long", { ...POST, text: "x".repeat(12_001) }, [], "12,001 characters", false],
  [
    "slack_upload_file that breaks before sharing",
    { channel: "C012345678", file: { name: "chart.png", mime: "image/png", base64: "/wAB" } },
    [{ drop: true }],
    "gave no whole answer",
    false,
  ],
  [
    "gmail_send_message with a header in an address",
    { to: "a@example.com\r\nBcc: b@example.com" },
    [],
    "on one line",
    false,
  ],
  [
    "gmail_send_message past a rate limit",
    { to: "a@example.com" },
    [{ status: 403, body: { error: { message: "Slow", errors: [{ reason: "userRateLimitExceeded" }] } } }],
    "Google is busy: Slow",
    false,
  ],
  ["gmail_read_message with dots for an id", { id: ".." }, [], "names nothing", false],
  [
    "sheets_append_rows with a stray column",
    { spreadsheet: "s", rows: [{ b: 1 }] },
    bodies({ range: "r", values: [["a"]] }),
    "no column b",
    false,
  ],
  ["github_comment outside a repository", { repo: "o/..", number: 1, body: "Yes" }, [], "owner/name", false],
  [
    "github_list_issues past the limit",
    { repo: "o/r" },
    [{ status: 403, headers: limited, body: { message: "Limit." } }],
    "ends at 2027-01-15T08:00",
    false,
  ],
  [
    "github_create_issue that is invalid",
    { repo: "o/r", title: "One" },
    [{ status: 422, body: { message: "Validation Failed", errors: [{ field: "labels", code: "invalid" }] } }],
    "labels is invalid",
    false,
  ],
];

test.each(FAULTS)("%s says why", async (title, args, answers, message, mayHaveHappened) => {
  const fault = await call(toolOf(title), args, answers).catch((error) => error);
  expect([fault.message, Boolean(fault.traits.mayHaveHappened)]).toEqual([
    expect.stringContaining(message),
    mayHaveHappened,
  ]);
  expect(api.calls).toHaveLength(answers.length);
});
