import { expect, test } from "vitest";
import { uploadFile } from "../../entry/http/testing/upload-file.ts";
import { startRig } from "../../kernel/testing/rig.ts";
import { agent, post, script, takes } from "../../kernel/testing/stages.ts";
import { callTool } from "../../tools/testing/call-tool.ts";

const { server, service, user, runner, model } = await startRig();

const FORM = "application/x-www-form-urlencoded";
const MULTIPART = "multipart/form-data";
const BYTES = Buffer.from([0x89, 0x50, 0, 0xff, 13, 10, 45, 45]);
const INPUT = { phone: "+15550100", note: 'Salt & "pepper"\nKöln' };
const FIELDS = [
  { id: "phone", type: "text" },
  { id: "note", type: "textarea" },
  { id: "doc", type: "file" },
  { id: "docs", type: "file", multiple: true },
];
const MAKE = {
  id: "make",
  stage_type: "script",
  script_code: 'export default () => ({ rows: [{ sku: "A,1", qty: 2 }], letter: "# Hi" });',
  artifact_defs: [
    { id: "rows", format: "csv" },
    { id: "letter", format: "markdown" },
  ],
};
const MADE = takes({ rows: "make.rows", letter: "make.letter" });

function request(url: string, type: string | undefined, body: unknown) {
  return { method: "POST", url, headers: type && { "CONTENT-type": type }, body };
}

function receiver(...handler: Parameters<typeof service.route>) {
  const { url, received } = service.route(...handler);
  function last() {
    const sent = received.at(-1);
    if (!sent) throw new Error("Nothing was sent.");
    return { text: sent.body, bytes: service.bytesOf(sent), type: String(service.headersOf(sent)["content-type"]) };
  }
  /** As another program reads the form. */
  async function parts() {
    const { bytes, type } = last();
    const form = await new Response(new Uint8Array(bytes), { headers: { "content-type": type } }).formData();
    const read = [...form].map(async ([name, value]) =>
      typeof value === "string"
        ? [name, value]
        : [name, value.name, value.type, Buffer.from(await value.arrayBuffer())],
    );
    return Promise.all(read);
  }
  return { url, received, last, parts };
}

async function send(type: string | undefined, body: unknown, keys: Record<string, unknown> = {}, input = {}) {
  const to = receiver();
  const stage = post("send", to.url, { arguments: request(to.url, type, body), ...keys });
  const app = await runner.save(JSON.stringify(keys).includes("make.") ? [MAKE, stage] : [stage], {
    input_schema: FIELDS,
  });
  return { ...to, run: await runner.run(app, { input: { ...INPUT, ...input } }) };
}

test.each([
  [{ to: "{{phone}}", note: "{{note}}" }],
  ["to={{phone}}&note={{note}}"],
  ['{ "to": "{{phone}}", "note": "{{note}}" }'],
])("both values of the form %j arrive whole", async (body) => {
  const { parts } = await send(`${FORM}; charset=UTF-8`, body);
  expect(await parts()).toEqual([
    ["to", INPUT.phone],
    ["note", INPUT.note],
  ]);
});

test("a form repeats the name of a list, and brackets what is nested", async () => {
  const { last } = await send(FORM, { tag: ["a", 2], lines: [{ qty: 1.5 }], to: { paid: true, note: null } });
  expect(decodeURIComponent(last().text)).toBe("tag=a&tag=2&lines[0][qty]=1.5&to[paid]=true&to[note]=");
});

test("a body is written in the charset that it declares, or is not sent", async () => {
  const declared = '<?xml version="1.0" encoding="ISO-8859-1"?><a>{{phone}}</a>';
  expect((await send("text/xml", declared, {}, { phone: "ö" })).last().bytes.toString("latin1")).toContain("<a>ö</a>");
  expect((await send(`${FORM}; charset=windows-1252`, { a: "ö €" })).last().text).toBe("a=%F6%20%80");
  const { run, received } = await send("text/xml", declared, {}, { phone: "東" });
  expect([run.error?.message, received]).toEqual([expect.stringContaining("“東” cannot be written in ISO-8859-1"), []]);
});

test("a multipart body carries ports of any kind as files, and many files one by one", async () => {
  const doc = await uploadFile(user, 'été "1".bin', BYTES);
  const docs = [await uploadFile(user, "a.png", BYTES), await uploadFile(user, "b.txt", "b")];
  const body = {
    note: "{{note}}",
    meta: { to: "{{phone}}" },
    doc: "{{doc}}",
    "more[]": "{{docs}}",
    rows: "{{rows}}",
    text: "{{#if letter}}{{letter}}{{/if}}",
  };
  const ports = takes({ doc: "input.doc", docs: "input.docs", rows: "make.rows", letter: "make.letter" });
  expect(await (await send(MULTIPART, body, ports, { doc, docs })).parts()).toEqual([
    ["note", INPUT.note],
    ["meta", '{"to":"+15550100"}'],
    ["doc", expect.stringMatching(/^été ("|%22)1/), "application/octet-stream", BYTES],
    ["more[]", "a.png", "image/png", BYTES],
    ["more[]", "b.txt", "text/plain", Buffer.from("b")],
    ["rows", "rows.csv", "text/csv", Buffer.from('sku,qty\r\n"A,1",2\r\n')],
    ["text", "# Hi"],
  ]);
});

test("a loop over many files uploads each as its item", async () => {
  const docs = [await uploadFile(user, "a.png", BYTES)];
  const keys = { ...takes({ docs: "input.docs" }), for_each: { over: "docs" } };
  const { parts } = await send(MULTIPART, { file: "{{item}}" }, keys, { docs });
  expect(await parts()).toEqual([["file", "a.png", "image/png", BYTES]]);
});

test("a body that is only a port goes as its type says", async () => {
  const doc = await uploadFile(user, "a.bin", BYTES);
  expect((await send("image/png", "{{doc}}", takes({ doc: "input.doc" }), { doc })).last().bytes).toEqual(BYTES);
  expect((await send("text/csv", "{{rows}}", MADE)).last().text).toBe('sku,qty\n"A,1",2\n');
  expect((await send("application/x-ndjson", "{{rows}}", MADE)).last().text).toMatch(/^\{"sku":"A,1","qty":"?2"?\}\n$/);
});

test("a value in a JSON text can add no key, and JSON is never sent broken", async () => {
  const note = '","admin":true,\n"x":"';
  const { last } = await send("application/json", '{"q":"Re: {{note}}"}', {}, { note });
  expect(JSON.parse(last().text)).toEqual({ q: `Re: ${note}` });
  expect((await send("application/json", "{{note}}", {}, { note: '{ "a": 1 }' })).last().text).toBe('{ "a": 1 }');
  const { run, received } = await send("application/json", "{{note}}");
  expect([run.error?.message, received]).toEqual([expect.stringContaining("The body is not valid JSON"), []]);
});

test("a long number goes from a reply to the artifact and into the next request", async () => {
  const text = '{"parcel":8412630095517730451}';
  const [from, to] = [service.route(() => ({ body: Buffer.from(text) })), service.route()];
  const parcel = "{{reply.body.parcel}}";
  const bodies = [
    [undefined, { parcel }],
    ["application/json", `{"parcel":${parcel}}`],
    [FORM, { parcel }],
  ] as const;
  const next = bodies.map(([type, body], index) =>
    post(`next${index}`, "", {
      arguments: request(`${to.url}/${parcel}`, type, body),
      ...takes({ reply: "get.reply" }),
    }),
  );
  const run = await runner.saveAndRun([post("get", "", { arguments: { url: from.url } }), ...next]);
  expect(to.received.map(({ body }) => body).sort()).toEqual(["parcel=8412630095517730451", text, text]);
  expect(to.received[0]?.path).toMatch(/\/8412630095517730451$/);
  const artifact = run.artifacts.find(({ stage_id }) => stage_id === "get");
  expect(await (await user.fetch(`/api/artifacts/${artifact?.id}/download`)).text()).toMatch(/: 8412630095517730451\n/);
});

test("a reply that is a file becomes that file, not its base64", async () => {
  const headers = { "content-type": "image/png", "content-disposition": "attachment; filename*=UTF-8''%C3%A9.png" };
  const { url } = service.route(() => ({ headers, body: BYTES }));
  const run = await runner.saveAndRun([post("get", url, { artifact_defs: [{ id: "got", format: "file" }] })]);
  const download = await user.fetch(`/api/artifacts/${run.artifacts[0]?.id}/download`);
  expect([run.artifacts[0]?.name, Buffer.from(await download.arrayBuffer())]).toEqual(["é.png", BYTES]);
});

test("an approval shows the escaped text that is then sent", async () => {
  const { run, last } = await send(FORM, "to={{phone}}", { approve_writes: true });
  expect(run.gates[0]?.call?.arguments).toMatchObject({ body: "to=%2B15550100" });
  await runner.answer(run, "approved");
  expect(last().text).toBe("to=%2B15550100");
});

test("a multipart write that is sent again has the same key and the same bytes", async () => {
  const to = receiver((_request, count) => (count === 1 ? "drop" : undefined));
  await runner.saveAndRun([post("send", "", { arguments: request(to.url, MULTIPART, { a: "b" }), idempotent: true })]);
  expect(to.received).toEqual([to.received[0], to.received[0]]);
});

test("a write that was journaled with its values unescaped is not sent again unasked", async () => {
  const to = receiver(() => "drop");
  const stage = post("send", "", { arguments: request(to.url, FORM, "to={{phone}}") });
  const run = await runner.run(await runner.save([stage], { input_schema: FIELDS }), { input: INPUT });
  const earlier = { key: "earlier", arguments: JSON.stringify(request(to.url, FORM, "to=+15550100")) };
  await server.db.updateTable("run_effects").set(earlier).where("run_id", "=", run.id).execute();
  const asked = await runner.answer(run, "done");
  expect(asked.gates.at(-1)).toMatchObject({
    status: "pending",
    call: { earlier_arguments: { body: "to=+15550100" } },
  });
  expect((await runner.answer(asked, "done")).status).toBe("completed");
  expect(to.received).toHaveLength(1);
});

test("an agent uploads a file by its handle, and a script the file that it holds", async () => {
  const input = { doc: await uploadFile(user, "a.bin", BYTES) };
  const keys = { skills: ["http"], ...takes({ doc: "input.doc" }) };
  const to = receiver();
  const call = request(to.url, MULTIPART, { doc: "file:doc" });
  model.script([{ calls: [{ name: "http_request", arguments: call }] }, "Done."]);
  const code = `ctx.call("http_request", { ...${JSON.stringify(call)}, body: { doc: ctx.artifacts.doc } })`;
  for (const stage of [agent("send", keys), script("send", code, keys)]) {
    const run = await runner.run(await runner.save([stage], { input_schema: FIELDS }), { input });
    expect([run.error, await to.parts()]).toEqual([null, [["doc", "a.bin", "application/octet-stream", BYTES]]]);
  }
});

test("a team's own tool sends a form with a file", async () => {
  const to = receiver();
  const parameters = { type: "object", properties: { doc: { type: "object" }, tags: { type: "array" } } };
  const fields = ["doc", "tags"].map((name) => ({ name, value: `{{${name}}}` }));
  const tool = {
    kind: "http",
    name: "file_it",
    method: "POST",
    url: to.url,
    encoding: "multipart",
    parameters,
    fields,
  };
  await runner.call("POST", "/api/skills", { definition: { id: "filing", description: "Files.", tools: [tool] } });
  const doc = { name: "a.png", mime: "image/png", base64: BYTES.toString("base64") };
  await callTool(server, "file_it", { doc, tags: ["x", "y"] });
  expect(await to.parts()).toEqual([
    ["doc", "a.png", "image/png", BYTES],
    ["tags", "x"],
    ["tags", "y"],
  ]);
});
