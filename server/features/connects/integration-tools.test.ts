import PostalMime from "postal-mime";
import { describe, expect, test } from "vitest";
import type { JsonObject } from "../../../shared/json.ts";
import type { ApiAnswer } from "./testing/api-stand-in.ts";
import { bodies, startToolRig, toolOf } from "./testing/tool-rig.ts";

const { api, call } = await startToolRig();

const base64 = (text: string, encoding: BufferEncoding = "utf8") => Buffer.from(text, encoding).toString("base64");

const MESSAGE = { id: "m1", threadId: "t1", internalDate: "1800000000000", labelIds: ["UNREAD"] };
const RAW = [
  'From: "Desk, Billing" <billing@example.com>',
  `Subject: =?UTF-8?B?${base64("季報")}?=`,
  "Content-Type: multipart/mixed; boundary=b",
  "",
  "--b\r\nContent-Type: text/html; charset=iso-8859-1\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n<p>Caf=E9 <b>due</b></p>",
  "--b\r\nContent-Type: application/pdf\r\nContent-Disposition: attachment; filename*=UTF-8''%C3%A9t%C3%A9.pdf\r\nContent-Transfer-Encoding: base64\r\n\r\n/wAB",
  "--b--",
].join("\r\n");
const MAIL = { ...MESSAGE, raw: Buffer.from(RAW).toString("base64url") };
const CHART = { name: "圖.png", mime: "image/png", base64: "/wAB" };
const ISSUE = {
  number: 1,
  title: "One",
  state: "open",
  user: null,
  body: null,
  created_at: "",
  updated_at: "",
  html_url: "u",
};
const PULL = { ...ISSUE, state: "closed", merged_at: "then", head: { ref: "fix" }, base: { ref: "main" } };
const CHANNELS = [
  { ok: true, channels: [], response_metadata: { next_cursor: "more" } },
  { ok: true, channels: [{ id: "C012345678", name: "sales" }], response_metadata: { next_cursor: "" } },
];

/** Its title, which starts with the tool; the arguments; the provider's answers; the result; the last request. */
const CASES: [string, JsonObject, ApiAnswer[], object, object][] = [
  [
    "gmail_list_messages with no match",
    { query: "", days_back: 3 },
    bodies({ resultSizeEstimate: 0 }),
    { messages: [], next_page: null },
    { query: { q: expect.stringMatching(/^after:\d{10}$/), maxResults: "20" } },
  ],
  [
    "gmail_list_messages pages, and unescapes",
    { page: "p1" },
    bodies({ messages: [{ id: "m1" }], nextPageToken: "p2" }, { ...MESSAGE, snippet: "R&amp;D&#39;s" }),
    { messages: [{ snippet: "R&D's", unread: true, date: "2027-01-15T08:00:00.000Z" }], next_page: "p2" },
    { query: { format: "metadata" } },
  ],
  [
    "gmail_list_messages skips one deleted meanwhile",
    {},
    [{ body: { messages: [{ id: "m1" }] } }, { status: 404 }],
    { messages: [] },
    {},
  ],
  [
    "gmail_read_message decodes every part",
    { id: "a/b" },
    bodies(MAIL),
    {
      from: '"Desk, Billing" <billing@example.com>',
      subject: "季報",
      body: "Café **due**",
      attachments: [{ number: 1, name: "été.pdf", size: 3 }],
    },
    { path: "/gmail/v1/users/me/messages/a%2Fb" },
  ],
  [
    "gmail_get_attachment",
    { id: "m1" },
    bodies(MAIL),
    { file: { name: "été.pdf", mime: "application/pdf", base64: "/wAB" } },
    {},
  ],
  [
    "gmail_create_draft",
    { to: "a@example.com", thread_id: "t1" },
    bodies({ id: "d1", message: MESSAGE }),
    { draft_id: "d1" },
    { path: "/upload/gmail/v1/users/me/drafts", body: expect.stringContaining('{"message":{"threadId":"t1"}}') },
  ],
  [
    "sheets_read_rows loses no value",
    { spreadsheet: "https://docs.google.com/spreadsheets/d/id-1/edit#gid=0", sheet: "Q1's" },
    bodies({ range: "r", values: [["a", "a"], ["007"], ["1", "2", "3"]] }),
    {
      body: [
        { a: "007", a_2: "", column_3: "" },
        { a: "1", a_2: "2", column_3: "3" },
      ],
    },
    { path: "/v4/spreadsheets/id-1/values/'Q1''s'!A%3AZZZ" },
  ],
  [
    "sheets_append_rows follows the header, as text",
    { spreadsheet: "s", rows: [{ total: 5, name: "=SUM(A1)" }] },
    bodies({ range: "r", values: [["Name", "Note", "Total"]] }, { updates: {} }),
    { rows_added: 1 },
    { query: { valueInputOption: "RAW" }, body: { values: [["=SUM(A1)", "", 5]] } },
  ],
  [
    "sheets_append_rows heads an empty tab",
    { spreadsheet: "s", rows: [{ a: null }] },
    bodies({ range: "r" }, { updates: {} }),
    {},
    { body: { values: [["a"], [""]] } },
  ],
  [
    "calendar_list_events",
    { from: "2027-03-15", to: "2027-03-15" },
    bodies({ items: [{ id: "e", start: { date: "2027-03-15" }, end: { date: "2027-03-16" } }] }),
    { events: [{ all_day: true, end: "2027-03-15" }] },
    { query: { timeMin: "2027-03-15T00:00:00.000Z", timeMax: "2027-03-16T00:00:00.000Z", singleEvents: "true" } },
  ],
  [
    "calendar_list_events keeps its start across pages",
    { page: "2027-01-01T00:00:00.000Z p1" },
    bodies({ nextPageToken: "p2" }),
    { next_page: "2027-01-01T00:00:00.000Z p2" },
    { query: { timeMin: "2027-01-01T00:00:00.000Z", pageToken: "p1" } },
  ],
  ["slack_list_channels", {}, bodies(CHANNELS[1]), { channels: [{ name: "sales" }], next_page: null }, {}],
  [
    "slack_read_messages finds a name past an empty page",
    { channel: "#Sales" },
    bodies(
      ...CHANNELS,
      { ok: true, messages: [{ ts: "1800000000.000100", user: "U1", text: "a &amp;lt; b" }] },
      { ok: true, user: { name: "member" } },
    ),
    { messages: [{ from: "member", text: "a &lt; b" }] },
    { query: { user: "U1" } },
  ],
  [
    "slack_post_message puts a picture's description in place of its bytes",
    { channel: "C012345678", text: "See ![a chart](data:image/webp;base64,/wAB)." },
    bodies({ ok: true, channel: "C012345678", ts: "1.2" }),
    {},
    { body: { blocks: [{ text: "See a chart." }] } },
  ],
  [
    "slack_post_message waits when told to, and pings nobody",
    { channel: "#sales", text: "**Up** <!channel>" },
    [{ status: 429, headers: { "retry-after": "0" } }, { body: { ok: true, channel: "C1", ts: "1.2" } }],
    { ts: "1.2" },
    { body: { blocks: [{ type: "markdown", text: "**Up** <\u200b!channel>" }], text: "**Up** &lt;!channel&gt;" } },
  ],
  [
    "github_list_issues leaves out pull requests, and pages",
    { repo: "https://github.com/o/r.js", page: "2" },
    [
      {
        body: [ISSUE, { ...ISSUE, pull_request: {} }],
        headers: {
          link: '<https://example.com/x?page=1>; rel="prev", <https://example.com/x?state=open&page=3&after=Y%3D>; rel="next"',
        },
      },
    ],
    { issues: [{ author: null }], next_page: "page=3&after=Y%3D" },
    { path: "/repos/o/r.js/issues", query: { page: "2" } },
  ],
  [
    "github_read_issue",
    { repo: "o/r", number: 1 },
    bodies(ISSUE, [{ id: 7, user: { login: "member" }, body: "Yes", created_at: "" }]),
    { body: "", comments: [{ id: 7, author: "member" }], next_page: null },
    {},
  ],
  [
    "github_list_pull_requests",
    { repo: "o/r", state: "all" },
    bodies([PULL]),
    { pull_requests: [{ state: "merged" }] },
    { query: { state: "all" } },
  ],
  [
    "github_read_pull_request",
    { repo: "o/r", number: 1 },
    bodies(PULL, [{ filename: "a.png", status: "added", additions: 0, deletions: 0 }]),
    { files: [{ patch: null }] },
    { path: "/repos/o/r/pulls/1/files" },
  ],
  [
    "github_create_issue",
    { repo: "o/r", title: "One", labels: "bug, ui" },
    [{ status: 201, body: ISSUE }],
    { number: 1, url: "u" },
    { body: { title: "One", labels: ["bug", "ui"] } },
  ],
  [
    "github_comment",
    { repo: "o/r", number: 1, body: "Yes" },
    [{ status: 201, body: ISSUE }],
    { url: "u" },
    { path: "/repos/o/r/issues/1/comments" },
  ],
  [
    "github_create_pull_request",
    { repo: "o/r", title: "One", head: "fix", base: "main" },
    [{ status: 201, body: PULL }],
    { number: 1 },
    { body: { head: "fix" } },
  ],
];

describe("a provider's tool", () => {
  test.each(CASES)("%s", async (title, args, answers, result, request) => {
    expect(await call(toolOf(title), args, answers)).toMatchObject(result);
    expect(api.calls.at(-1)).toMatchObject({ headers: { authorization: "Bearer token" }, ...request });
  });

  test("gmail_send_message writes a message that reads back the same", async () => {
    const mail = {
      to: "a@example.com",
      bcc: "b@example.com",
      subject: "季報\r\nCc: c@example.com",
      body: "Café",
      attachments: [CHART],
      in_reply_to: "<1@example.com>",
    };
    await call("gmail_send_message", mail, bodies(MESSAGE));
    const sent = await PostalMime.parse(String(api.calls[0]?.body).split("message/rfc822\r\n\r\n")[1] ?? "", {
      attachmentEncoding: "base64",
    });
    expect(sent).toMatchObject({
      subject: "季報 Cc: c@example.com",
      bcc: [{ address: mail.bcc }],
      inReplyTo: mail.in_reply_to,
      text: expect.stringContaining("Café"),
      attachments: [{ filename: CHART.name, content: CHART.base64 }],
    });
    expect(sent.cc).toBeUndefined();
  });

  test("slack_upload_file sends the bytes without the token, then shares them", async () => {
    const answers = bodies(CHANNELS[1], { ok: true, upload_url: `${api.url}/up`, file_id: "F1" }, "OK - 3", {
      ok: true,
    });
    await call("slack_upload_file", { channel: "sales", file: CHART, comment: "R&D" }, answers);
    const [, asked, uploaded, shared] = api.calls;
    expect(asked?.body).toEqual({ filename: CHART.name, length: "3" });
    expect([uploaded?.bytes.toString("base64"), uploaded?.headers.authorization]).toEqual([CHART.base64, undefined]);
    expect(shared?.body).toEqual({
      channel_id: "C012345678",
      files: '[{"id":"F1","title":"圖.png"}]',
      initial_comment: "R&amp;D",
    });
  });
});
