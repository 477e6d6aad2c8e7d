import iconv from "iconv-lite";
import { expect, test, vi } from "vitest";
import { startRig } from "../../../kernel/testing/rig.ts";
import { post, script, takes } from "../../../kernel/testing/stages.ts";

const { server, service, user, runner } = await startRig();

const FORM = "application/x-www-form-urlencoded";
const BYTES = Buffer.from([0x89, 0x50, 0, 0xff, 13, 10, 45, 45]);
const FIELDS = [
  { id: "note", type: "textarea" },
  { id: "qty", type: "number", default: 1 },
  { id: "news", type: "boolean", default: true },
  { id: "due", type: "date" },
  { id: "period", type: "daterange" },
  { id: "tags", type: "multiselect", options: ["a", "b"] },
  { id: "doc", type: "file" },
  { id: "docs", type: "file", multiple: true },
  { id: "rows", type: "file", format: "csv", columns: [{ name: "n", type: "number" }] },
];
const SHOW = `({ rows: ctx.artifacts.rows, files: [ctx.artifacts.doc ?? [], ctx.artifacts.docs ?? []].flat().map((file) => [file.name, file.mime, [...file.bytes]]) })`;
const ports = takes({ doc: "input.doc?", docs: "input.docs?", rows: "input.rows?" });

async function hook(stages = [script("show", SHOW, ports)], ignore_unknown_keys = false) {
  const app_id = await runner.save(stages, { input_schema: FIELDS });
  const { url } = await user.trpc.incoming.save.mutate({ app_id, ignore_unknown_keys });
  async function send(body: RequestInit["body"], headers: Record<string, string> = {}) {
    const type = body instanceof FormData ? undefined : { "content-type": FORM };
    const reply = await fetch(`${url}?wait=50`, { method: "POST", body, headers: { ...type, ...headers } });
    return { ...JSON.parse(await reply.text()), http: reply.status };
  }
  return { app_id, send };
}
const { send } = await hook();

function multipart(...entries: [string, string | File][]) {
  const form = new FormData();
  for (const [name, value] of entries) form.append(name, value);
  return form;
}

async function uploadCount() {
  return (await server.db.selectFrom("uploads").select("id").execute()).length;
}

test("a form post fills each field with its own kind of answer", async () => {
  const text =
    "note=%2B1+Salt+%26+K%C3%B6ln%0D%0A100%&qty=02.50&news=0&news=on&due=2027-03-15&period[from]=2027-03-01&period.to=2027-03-02&tags=a&tags[]=b";
  const input = {
    note: "+1 Salt & Köln\n100%",
    qty: 2.5,
    news: true,
    due: "2027-03-15",
    period: { from: "2027-03-01", to: "2027-03-02" },
    tags: ["a", "b"],
  };
  expect((await send(text)).input).toEqual(input);
  expect((await send(multipart(...new URLSearchParams(text)))).input).toEqual(input);
});

test("a box that a program leaves out takes its default", async () => {
  expect((await send("note=a")).input).toEqual({ note: "a", qty: 1, news: true });
  expect((await send("news=no")).input).toEqual({ qty: 1, news: false });
});

test("a box that a page leaves out is not ticked, and an empty input is no answer", async () => {
  expect((await send("due=&doc=&period[from]=&period[to]=", { origin: "https://shop.example" })).input).toEqual({
    qty: 1,
    news: false,
  });
  const empty = '--b\r\nContent-Disposition: form-data; name="doc"; filename=""\r\n\r\n\r\n--b--\r\n';
  expect((await send(empty, { "content-type": "multipart/form-data; boundary=b" })).input).not.toHaveProperty("doc");
});

test("files arrive with their names, types and bytes, and a table is read", async () => {
  const form = multipart(
    ["doc", new File([BYTES], 'é "1".png')],
    ["docs[]", new File(["a"], "a.txt")],
    ["docs[]", new File(["b"], "b.txt")],
    ["rows", new File(["n\n1\n2"], "rows.csv")],
  );
  expect(await runner.output(await send(form), "show")).toEqual({
    rows: [{ n: 1 }, { n: 2 }],
    files: [
      ['é "1".png', "image/png", [...BYTES]],
      ["a.txt", "text/plain", [97]],
      ["b.txt", "text/plain", [98]],
    ],
  });
});

test.each([
  [`${FORM}; charset=ISO-8859-1`, "note=K%F6ln+%80"],
  [FORM, "_charset_=windows-1252&note=K%F6ln+%80"],
  [FORM, '{"note":"Köln €"}'],
  ["application/json; charset=windows-1252", iconv.encode('{"note":"Köln €"}', "cp1252")],
  ["application/json", iconv.encode('{"note":"Köln €"}', "utf-16")],
  [
    "multipart/form-data; boundary=b",
    iconv.encode(
      '--b\r\nContent-Disposition: form-data; name="note"\r\nContent-Type: text/plain; charset=cp1252\r\n\r\nKöln €\r\n--b--',
      "cp1252",
    ),
  ],
])("text is decoded as it is declared under %s", async (type, body) => {
  const sent = typeof body === "string" ? body : new Uint8Array(body);
  expect((await send(sent, { "content-type": type })).input).toMatchObject({ note: "Köln €" });
});

test.each<[string, string | File, number, string]>([
  ["qty", "1,234", 422, "Qty must be a number"],
  ["qty", "8412630095517730451", 422, "Qty must be"],
  ["news", "maybe", 422, "true or false"],
  ["nite", "x", 422, "The form has no field `nite`"],
  ["note", new File(["x"], "x.txt"), 422, "Note takes no file"],
  ["doc", new File(["x"], "x.txt"), 422, "Doc takes one answer, but 2 were sent"],
  ["rows", new File(["n\nmany"], "rows.csv"), 422, "rows.csv"],
  ["note", "x".repeat(7 * 1024 * 1024), 413, "limit of 6 MB"],
])("a wrong %s is refused by name, and leaves no upload", async (name, value, http, message) => {
  const before = await uploadCount();
  const reply = await send(multipart(["doc", new File([BYTES], "a.bin")], [name, value]));
  expect(reply).toMatchObject({ http, message: expect.stringContaining(message) });
  expect(await uploadCount()).toBe(before);
});

test("a form that broke off, or has too many values, is refused", async () => {
  const part = '--b\r\nContent-Disposition: form-data; name="note"\r\n\r\nhalf';
  expect(await send(part, { "content-type": "multipart/form-data; boundary=b" })).toMatchObject({ http: 400 });
  expect(await send("tags=a&".repeat(20_000))).toMatchObject({ http: 413 });
});

test("keys that name no field can be ignored, files too", async () => {
  const before = await uploadCount();
  const reply = await (await hook(undefined, true)).send(
    multipart(["submit", "Send"], ["x", new File(["x"], "x.txt")]),
  );
  expect([reply.status, await uploadCount()]).toEqual(["completed", before]);
});

test("one key starts one run whatever the boundary, and is refused with another file", async () => {
  const before = await uploadCount();
  const again = (text: string) => send(multipart(["doc", new File([text], "a.txt")]), { "idempotency-key": "k" });
  const [first, second] = await Promise.all([again("a"), again("a")]);
  expect([second.id, (await again("b")).http, await uploadCount()]).toEqual([first.id, 409, before + 1]);
});

test("another site's page may post a form, but not JSON", async () => {
  const origin = "https://shop.example";
  expect(await send("note=hi", { origin })).toMatchObject({ http: 201 });
  expect(await send("{}", { origin, "content-type": "application/json" })).toMatchObject({ http: 403 });
});

test("a long number fills a text field, and keeps every digit in an outgoing webhook", async () => {
  const text = '{"parcel":8412630095517730451}';
  const [source, receiver] = [service.route(() => ({ body: Buffer.from(text) })), service.route()];
  const { app_id, send } = await hook([post("get", source.url)].map(Object));
  const body = { parcel: "{{stages.get.reply.body.parcel}}" };
  await user.trpc.webhooks.create.mutate({ app_id, url: receiver.url, body });
  const run = await send('{"note":8412630095517730451}', { "content-type": "application/json" });
  expect(run.input.note).toBe("8412630095517730451");
  await vi.waitFor(() => expect(receiver.received).toMatchObject([{ body: text }]), { timeout: 30_000 });
});

test("a million zeros that are no number are refused", async () => {
  expect(await send(`qty=${"0".repeat(1_000_000)}x`)).toMatchObject({ http: (await send("qty=x")).http });
});
