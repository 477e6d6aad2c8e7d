import { afterAll, describe, expect, test } from "vitest";
import { startScriptedModel } from "../../../../../e2e/scripted-model/scripted-model.ts";
import type { AppDefinition } from "../../../../../shared/app/definition.ts";
import { FLOW_APP } from "../../../../../shared/app/testing/flow-app.ts";
import type { Chat } from "../../../../../shared/chat/chat.ts";
import { startTestServer } from "../../../../entry/http/testing/test-server.ts";
import { uploadFile } from "../../../../entry/http/testing/upload-file.ts";
import { Runner } from "../../../../kernel/testing/runner.ts";
import { agent, failing, post, review } from "../../../../kernel/testing/stages.ts";

const model = await startScriptedModel([], { tools: "dropped" });
const server = await startTestServer({ OPENAI_BASE_URL: model.url });
const runner = new Runner(await server.addUser("Builder", "admin"));
afterAll(async () => {
  await model.close();
  await server.close();
});

/** Each answer is for one question, in the order in which they are asked. */
async function say(about: object, text: string, answers: (object | string)[]): Promise<Chat> {
  const id = "id" in about ? about.id : (await runner.call("POST", "/api/chats", about)).id;
  model.script(answers.map((answer) => (typeof answer === "string" ? answer : JSON.stringify(answer))));
  const chat = await runner.call("POST", `/api/chats/${id}/messages?wait=30`, { text });
  expect(model.requests.length, closing(chat)).toBe(answers.length);
  return chat;
}

const closing = ({ messages }: Chat) => messages.at(-1)?.text;
const readApp = (id: string | null): Promise<AppDefinition> => runner.call("GET", `/api/apps/${id}`);
function plan(...steps: [task: string, action: string][]) {
  const [first = null, ...next] = steps.map(([task, action]) => ({ task, action }));
  return { inputs: "some", format: "any", first, next };
}
const form = (types: Record<string, string> = {}) => ({
  app: "Helper",
  makes: "it",
  from: Object.entries(types).map(([label, type]) => ({ quote: label, label, type })),
});

describe("a new App", () => {
  test("is put together from small answers, and the reply says what it has and lacks", async () => {
    const chat = await say({ build: true }, "Plan a menu of 3 courses, price it, have it checked and mail it.", [
      plan(
        ["Plan a {{menu}}.", "plan"],
        ["Enter the guests.", "enter"],
        ["Price it.", "write"],
        ["Check it.", "human review"],
        ["Mail it.", "send"],
      ),
      form({ Diet: "dropdown", Days: "date range", Wine: "yes or no" }),
      { options: ["Vegan", "vegan", "Any"] },
      { format: "table", columns: [{ name: "price", type: "number" }] },
    ]);
    expect(await readApp(chat.app_id)).toMatchObject({
      name: "Helper",
      input_schema: [
        { id: "diet", type: "select", required: true, options: [{ value: "Vegan" }, { value: "Any" }] },
        { id: "days", type: "daterange" },
        { id: "wine", type: "boolean" },
      ],
      stages: [
        { goal: "Plan a \\{{menu}}.\n\nDiet: {{diet}}\nDays: {{days.from}} to {{days.to}}\nWine: {{wine}}" },
        {
          goal: expect.stringMatching(/^Price it\. .*a menu of 3 courses/),
          artifact_inputs: [{ from: "plan.plan_result" }],
          artifact_defs: [{ format: "csv", columns: [{ name: "price", type: "number" }] }],
        },
        { stage_type: "human", artifact_inputs: [{ from: "write.write_result" }] },
      ],
    });
    expect(chat.messages.map(({ role }) => role)).toEqual(["user", "app", "assistant"]);
    expect(closing(chat)).toMatch(/Diet \(one of Vegan, Any\).*Not done.*“Mail it\.”/s);
    for (const { body, tools } of model.requests) {
      expect([body.temperature, tools, "response_format" in body]).toEqual([0, [], true]);
      expect(JSON.stringify(body.messages).length).toBeLessThan(3000);
    }
  });

  test("has the work as its goal, with the request's figure and choices", async () => {
    const request =
      "Build me an App that takes a customer complaint and a tone (formal or friendly), drafts a reply of at most 120 words, and lets me review it before it is final.";
    const steps = plan(["Build an App that drafts a reply.", "write"], ["Review it.", "human review"]);
    const chat = await say({ build: true }, request, [steps, form({ Tone: "short text" }), { format: "text" }]);
    expect(await readApp(chat.app_id)).toMatchObject({
      input_schema: [{ type: "select", options: [{ value: "Formal" }, { value: "Friendly" }] }],
      stages: [{ goal: "Draft a reply of at most 120 words.\n\nTone: {{tone}}" }, { stage_type: "human" }],
    });
    expect(closing(chat)).not.toContain("Not done");
    const toneless = await say({ build: true }, request, [steps, form(), { format: "text" }]);
    expect(closing(toneless)).toMatch(/Not done.*a choice of Formal or Friendly/s);
  });

  const STOCK = "Item Name,count\nnail,5\nbolt,20\nnail,10\n";
  test.each([
    [{ do: "keep_rows", column: "count", test: "at_least", value: "the limit" }, "Item Name,count\nbolt,20\nnail,10"],
    [{ do: "keep_rows", column: "count", test: "less_than", value: "a sheet" }, "Item Name,count\nnail,5"],
    [{ do: "drop_rows", column: "item_name", test: "is", value: "nail" }, "Item Name,count\nbolt,20"],
    [{ do: "sort", column: "Count", order: "descending" }, "Item Name,count\nbolt,20\nnail,10\nnail,5"],
    [{ do: "remove_duplicates", columns: ["item name"] }, "Item Name,count\nnail,5\nbolt,20"],
    [{ do: "keep_columns", columns: ["count"] }, "count\n5\n20\n10"],
    [{ do: "count", columns: ["item name"] }, "Item Name,count\nnail,2\nbolt,1"],
    [{ do: "sum", column: "count", per: ["item name"] }, "Item Name,sum_count\nnail,15\nbolt,20"],
  ])("does %o to a table with no model", async (operation, rows) => {
    const { app_id } = await say({ build: true }, "A sheet with Item Name, such as nail, and count. And a limit.", [
      plan(["Work on the rows.", "filter rows"]),
      form({ Stock: "csv file", Limit: "number" }),
      operation,
    ]);
    const stock = await uploadFile(runner.client, "stock.csv", STOCK);
    const run = await runner.run(app_id ?? "", { input: { stock, limit: 10 } });
    expect(
      String(await runner.output(run, "filter_rows"))
        .trim()
        .split("\r\n"),
    ).toEqual(rows.split("\n"));
  });

  test("is not made from a column that the user never named", async () => {
    const chat = await say({ build: true }, "Sort my sheet.", [
      plan(["Sort the sheet.", "sort rows"]),
      form({ Sheet: "csv file" }),
      { do: "sort", column: "age", order: "ascending" },
    ]);
    expect([chat.app_id, closing(chat)]).toEqual([null, expect.stringMatching(/I made no App.*its columns/s)]);
  });

  test("says which figure of the request no stage holds", async () => {
    const chat = await say({ build: true }, "The 5 highest by age.", [
      plan(["Sort the sheet.", "sort rows"]),
      form({ Sheet: "csv file" }),
      { do: "sort", column: "age", order: "descending" },
    ]);
    expect(closing(chat)).toMatch(/Not done.*Your request has 5 in it/s);
  });

  test("gets the skills that are set up, and names one that is not", async () => {
    const json = { format: "json", keys: [{ name: "news", type: "string" }] };
    const answers = [plan(["Find the latest news.", "search the web"]), form(), json];
    const chat = await say({ build: true }, "Find news online.", answers);
    expect((await readApp(chat.app_id)).stages).toMatchObject([
      { skills: ["web-fetch"], artifact_defs: [{ schema: { required: ["news"] } }] },
    ]);
    expect(closing(chat)).toContain("web-search, which is not set up");
  });

  test("is not begun for a greeting, too long a message, or answers that fit no schema", async () => {
    expect(closing(await say({ build: true }, "Hello", [plan()]))).toContain("What should the App do?");
    expect(closing(await say({ build: true }, "word ".repeat(500), []))).toContain("I did nothing");
    const { messages } = await say({ build: true }, "Write a memo.", ['{"task":', "{}"]);
    expect(messages).toMatchObject([{ role: "user" }, { role: "notice", code: "agent_gave_up" }]);
  });

  test("is made from a plain chat", async () => {
    const talked = await say({}, "Write a memo on parking.", [{ answer: "Park well." }]);
    const chat = await say(talked, "Save this as an App.", [
      { tool: "start_builder", arguments: {} },
      plan(),
      plan(["Write a memo.", "write"]),
      form(),
      { format: "text" },
    ]);
    expect(model.requests[2]?.last).toBe("Write a memo on parking.");
    expect([chat.kind, (await readApp(chat.app_id)).name]).toEqual(["build", "Helper"]);
  });
});

describe("an edit", () => {
  const GOAL = "Draft a {{tone}} memo on {{topic}} ({{link}}).";
  const APP = {
    name: "Memo",
    input_schema: [
      { id: "topic", type: "text" },
      { id: "link", label: "Source", type: "text" },
      { id: "tone", type: "select", options: ["warm", "dry"], default: "dry" },
    ],
    stages: [
      { id: "draft", goal: GOAL, artifact_defs: [{ id: "memo", format: "markdown" }] },
      { id: "polish", goal: "Polish the wording of {{memo}}.", artifact_defs: [{ id: "final", format: "markdown" }] },
    ],
  };
  const open = async (app: object = APP) => ({ app_id: (await runner.call("POST", "/api/apps", app)).id });
  const changes = (...kinds: string[]) => ({
    changes: kinds.map((kind, at) => ({ text: `Change ${at + 1}.`, do: kind })),
  });
  const [DRAFT, SOURCE, TONE] = [{ about: "Draft stage" }, { about: "Source (link) field" }, { about: "Tone field" }];
  const taking = (from: string) => ({ artifact_inputs: [{ id: "memo", from }] });

  test.each<[string, string, object[], object]>([
    [
      "adds a field to the goals",
      "add field",
      [{ label: "Words", type: "number" }],
      { input_schema: [{}, {}, {}, { type: "number" }], stages: [{ goal: `${GOAL}\nWords: {{words}}` }, {}] },
    ],
    [
      "adds a file to the first stage",
      "add field",
      [{ label: "Notes", type: "uploaded document" }],
      { stages: [{ artifact_inputs: [{ from: "input.notes" }] }, {}] },
    ],
    [
      "requires a field",
      "make required",
      [SOURCE, { set: "required" }],
      { input_schema: [{}, { required: true }, {}] },
    ],
    [
      "adds an option",
      "add option",
      [TONE, { set: "add_options", values: ["Dry", "curt"] }],
      { input_schema: [{}, {}, { options: [{ value: "warm" }, { value: "dry" }, { value: "curt" }] }] },
    ],
    [
      "removes a field from the goal",
      "remove",
      [SOURCE],
      { stages: [{ goal: "Draft a {{tone}} memo on {{topic}}." }, {}] },
    ],
    ["leaves a removed field's default", "remove", [TONE], { stages: [{ goal: GOAL.replace("{{tone}}", "dry") }, {}] }],
    ["removes a stage", "remove", [{ about: "Polish stage" }], { stages: [{ id: "draft" }] }],
    ["renames the App", "rename", [{ rename: "App", to: "office note" }], { name: "Office Note" }],
    [
      "changes an id",
      "rename",
      [{ rename: "field", to: "web_name" }, SOURCE],
      { input_schema: [{}, { id: "web_name" }, {}] },
    ],
    [
      "puts a review between two stages",
      "add stage",
      [{ task: "Check it.", action: "human review" }, { place: "after Draft" }],
      { stages: [{}, { stage_type: "human", ...taking("draft.memo") }, taking("human_review.memo")] },
    ],
    [
      "splits a stage",
      "split stage",
      [DRAFT, { first: { name: "Gather", task: "Gather the facts." }, second: "Compose" }],
      {
        stages: [
          { name: "Gather" },
          { goal: expect.stringContaining(GOAL), artifact_inputs: [{ from: "draft.gather_result" }] },
          taking("compose.memo"),
        ],
      },
    ],
    [
      "rewrites a goal",
      "change writing",
      [DRAFT, { instructions: `${GOAL} Be brief.` }],
      { stages: [{ goal: `${GOAL} Be brief.` }, {}] },
    ],
    [
      "keeps a goal whose rewriting loses a field",
      "change writing",
      [DRAFT, { instructions: "Be brief." }],
      { stages: [{ goal: `${GOAL}\n\nOffice Note web_name.` }, {}] },
    ],
    [
      "changes the result",
      "change result format",
      [{ format: "table", columns: [{ name: "line", type: "string" }] }],
      { stages: [{}, { artifact_defs: [{ id: "final", format: "csv" }] }] },
    ],
    [
      "sets every timeout",
      "change setting",
      [{ set: "timeout", amount: 1.5, unit: "minutes" }, { about: "none of these" }],
      { stages: [{ timeout_ms: 90_000 }, { timeout_ms: 90_000 }] },
    ],
  ])("%s", async (_, kind, answers, expected) => {
    const chat = await say(await open(), "Office Note web_name.", [changes(kind), ...answers]);
    expect(closing(chat)).toMatch(/^I propose this(?!.*Not done)/s);
    expect(await readApp(chat.app_id)).toMatchObject({ version: 1 });
    await runner.call("POST", `/api/chats/${chat.id}/proposals/${chat.proposals[0]?.id}`, { action: "approved" });
    expect(await readApp(chat.app_id)).toMatchObject(expected);
  });

  test("takes the one part that the request names, without asking", async () => {
    const input_schema = [...APP.input_schema, { id: "topic_owner", type: "text" }];
    const chat = await say(await open({ ...APP, input_schema }), "Drop the topic owner.", [changes("remove")]);
    expect(chat.proposals).toMatchObject([{ summary: "Removed field topic_owner" }]);
  });

  async function approved(chat: Chat): Promise<AppDefinition> {
    await runner.call("POST", `/api/chats/${chat.id}/proposals/${chat.proposals[0]?.id}`, { action: "approved" });
    return readApp(chat.app_id);
  }

  test.each([
    [[{ set: "type", type: "dropdown" }, { options: ["cats", "dogs"] }]],
    [[{ set: "options", values: ["cats", "dogs"] }]],
  ])("changes a field that it is told to add again, and does the message's other part: %j", async (answers) => {
    const chat = await say(await open(), "Add a Topic dropdown with cats and dogs, and add an optional order field.", [
      changes("add field"),
      changes("add field"),
      { label: "topic", type: "dropdown" },
      ...answers,
      { label: "Order", type: "short text" },
    ]);
    expect(closing(chat)).not.toContain("Not done");
    expect(await approved(chat)).toMatchObject({
      input_schema: [{ type: "select", options: [{ value: "cats" }, { value: "dogs" }] }, {}, {}, { id: "order" }],
      stages: [{ goal: `${GOAL}\nOrder: {{order}}` }, {}],
    });
  });

  test("reads a change of type without asking what kind of change it is", async () => {
    const chat = await say(await open(), "Make Topic a dropdown with cats and dogs.", [
      { set: "options", values: ["cats", "dogs"] },
    ]);
    expect((await approved(chat)).input_schema).toMatchObject([{ type: "select", options: [{}, {}] }, {}, {}]);
  });

  test("takes “it” for the field that was just added", async () => {
    const answers = [changes("add field"), changes("make required"), { label: "Fax", type: "short text" }];
    const chat = await say(await open(), "Add a fax and make it required.", [...answers, { set: "required" }]);
    expect((await approved(chat)).input_schema[3]).toMatchObject({ id: "fax", required: true });
  });

  test("names a part of the message that led to no change", async () => {
    const answers = [changes("add field"), { label: "Fax", type: "short text" }];
    const chat = await say(await open(), "Add a fax field and a memo field. Thanks!", answers);
    expect(closing(chat)).toMatch(/Not done:\*\*\n\n- “a memo field”[^\n]*$/);
  });

  test("a follow-up adds to the open proposal, or undoes it", async () => {
    const renaming = (to: string) => [changes("rename"), { rename: "App", to }];
    const first = await say(await open(), "Call it Note.", renaming("Note"));
    expect(closing(await say(first, "Call it Slip.", renaming("Slip")))).toContain("added this to my last proposal");
    const undone = await say(first, "Call it Memo.", renaming("Memo"));
    expect(closing(undone)).toContain("nothing to approve");
    expect(undone.proposals.map(({ status }) => status)).toEqual(["replaced", "replaced"]);
  });

  test("proposes what it can, and names each change that it could not make", async () => {
    const stages = [{ ...APP.stages[0], run_if: "link != null" }];
    const chat = await say(await open({ ...APP, stages }), "Do three things.", [
      changes("remove", "other", "change setting"),
      SOURCE,
      { set: "retries", amount: 2 },
    ]);
    expect(chat.proposals).toMatchObject([{ summary: expect.stringMatching(/^Retries[^;]*$/) }]);
    expect(closing(chat)).toMatch(/Not done.*“Change 1\.” It would leave an error.*“Change 2\.”/s);
  });

  test("a question gets an answer from the App and its run, and no proposal", async () => {
    const run = await runner.saveAndRun([failing("add")]);
    const chat = await say({ execution_id: run.id }, "Why?", [changes("question"), "The script throws."]);
    expect(model.requests[1]?.last).toContain("Error, in add");
    expect([chat.proposals, chat.messages.map(({ text }) => text)]).toEqual([
      [],
      ["Why?", "The script throws.", "I changed nothing."],
    ]);
  });
});

describe("flow", () => {
  const input_schema = [{ id: "amount", type: "number" }];
  const open = async (stages: object[]) => ({
    app_id: (await runner.call("POST", "/api/apps", { name: "Flow", input_schema, stages })).id,
  });
  const complaints = async () => ({ app_id: (await runner.call("POST", "/api/apps", FLOW_APP)).id });
  const one = (kind: string) => ({ changes: [{ text: "Change.", do: kind }] });
  const writing = (task: string) => ({ task, action: "write" });

  async function stagesOf(chat: Chat): Promise<AppDefinition["stages"]> {
    expect(closing(chat)).toMatch(/^I propose this(?!.*Not done)/s);
    await runner.call("POST", `/api/chats/${chat.id}/proposals/${chat.proposals[0]?.id}`, { action: "approved" });
    return (await readApp(chat.app_id)).stages;
  }

  test("a new App sends its draft back, and waits", async () => {
    const request = "Write a memo, send it back until I approve, wait 2 days, then write a reminder.";
    const steps = plan(
      ["Write a short memo.", "write"],
      ["Send it back until I approve.", "human review"],
      ["Wait 2 days.", "schedule"],
      ["Write a reminder of it.", "write"],
    );
    const chat = await say({ build: true }, request, [steps, form(), { format: "text" }]);
    expect((await readApp(chat.app_id)).stages).toMatchObject([
      { id: "write" },
      { repeat: { from: "write" } },
      { wait_ms: 172_800_000 },
      { goal: "Write a reminder of it.", after: ["wait"], artifact_inputs: [{ from: "human_review.write_result" }] },
    ]);
    expect(closing(chat)).toMatch(/back to Write when changes are requested.*it waits 2 d(?!.*Not done)/s);
  });

  test("a review is given Request changes, or is added, but never so that a call is sent again", async () => {
    const text = "Send it back until I approve within 3 rounds.";
    const repeat = { from: "draft", max_rounds: 3 };
    const reviewed = await say(await open([agent("draft"), review("look")]), text, []);
    expect(await stagesOf(reviewed)).toMatchObject([{}, { repeat }]);
    const sending = [agent("draft"), post("mail", "https://example.com")];
    expect(await stagesOf(await say(await open(sending), text, [{ place: "before Mail" }]))).toMatchObject([
      {},
      { id: "review", repeat },
      { artifact_inputs: [{ from: "review.note" }] },
    ]);
    expect((await say(await open(sending), text, [{ place: "at the end" }])).proposals).toEqual([]);
  });

  test("a wait holds the stage after it, and can be changed", async () => {
    const about = await open([agent("draft"), agent("remind")]);
    const added = await say(about, "Wait three days before reminding.", [{ place: "before Remind" }]);
    expect(await stagesOf(added)).toMatchObject([{}, { wait_ms: 259_200_000 }, { after: ["wait"] }]);
    expect(await stagesOf(await say(about, "Change the wait to an hour.", []))).toMatchObject([
      {},
      { wait_ms: 3_600_000 },
      {},
    ]);
  });

  test.each([
    ["the amount is over 500", [{ test: "more_than", value: "500" }], { routes: [{ when: "input.amount > 500" }, {}] }],
    ["the amount is over 500", [{ test: "more_than", value: "50" }], { goal: expect.stringContaining("over 500") }],
    ["it is rude", [], { goal: expect.stringMatching(/^Decide whether it is rude\./) }],
  ])("a route on whether %s has a stage each way", async (condition, answers, router) => {
    const text = `Add a route: if ${condition}, write an apology, otherwise write a thank-you.`;
    const ways = { if: condition, do: "Write an apology.", otherwise: "Write a thank-you." };
    const chat = await say(await open([agent("draft")]), text, [
      ways,
      ...answers,
      writing(ways.do),
      writing(ways.otherwise),
    ]);
    const [, route, ...ends] = await stagesOf(chat);
    expect(route).toMatchObject(router);
    expect(ends.map(({ after, artifact_inputs }) => [after, artifact_inputs[0]?.from]).sort()).toEqual([
      [["route.otherwise"], "draft.note"],
      [["route.yes"], "draft.note"],
    ]);
  });

  test("a model's route keeps its own goal, whatever is added to it", async () => {
    const about = await complaints();
    const own = "Decide from the answer whether the customer is content.";
    const added = await say(about, "Add a city.", [one("add field"), { label: "City", type: "short text" }]);
    expect((await stagesOf(added))[7]).toMatchObject({ goal: `${own}\nCity: {{city}}` });
    const removed = await say(about, "Drop the city.", [one("remove")]);
    expect((await stagesOf(removed))[7]).toMatchObject({ goal: own });
  });

  test("a stage goes on the route of the one that it is to precede", async () => {
    const answers = [one("add stage"), { task: "Check it.", action: "human review" }, { place: "before Offer" }];
    const stages = await stagesOf(await say(await complaints(), "Look it over first.", answers));
    expect(stages.slice(2, 4)).toMatchObject([
      { id: "human_review", after: ["size.large"] },
      { id: "offer", artifact_inputs: [{ from: "human_review.read_out" }] },
    ]);
  });

  test.each([
    ["Remove Size.", [one("remove")], "the route Large, which has been removed. Put it on another"],
    ["Remove Brief.", [one("remove")], "no longer in the group"],
    ["Split Offer in two.", [one("split stage")], "repeats"],
    ["Split Mood in two.", [one("split stage")], "A route cannot be split"],
    ["Then shorten it.", [one("add stage"), writing("Shorten it."), { place: "at the end" }], "ends in several routes"],
  ])("“%s” would damage the App, and is not done", async (text, answers, reason) => {
    const chat = await say(await complaints(), text, answers);
    expect([chat.proposals, closing(chat)]).toEqual([[], expect.stringContaining(reason)]);
  });
});
