import { connect } from "node:net";
import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { startRig } from "../../../kernel/testing/rig.ts";
import { review, script, takes, wait } from "../../../kernel/testing/stages.ts";
import { SECRET, SIGNED_BY, send } from "../testing/senders.ts";

const { user, runner } = await startRig();

const IDLE = [script("idle", "1", { run_if: "false" })];
const PATIENT = { timeout: 30_000 };

async function hook(request = {}, stages: Record<string, unknown>[] = IDLE) {
  const app_id = await runner.save(stages, { input_schema: [{ id: "note", type: "text", required: true }] });
  return runner.call("POST", "/api/triggers", { app_id, kind: "webhook", ...request });
}
const noteOf = async ({ body }) => (await runner.read({ id: body.execution_id })).input.note;
const logOf = async ({ id }) => (await user.trpc.triggers.events.query({ id })).items.toReversed();

test("a compressed body is signed as it is sent, read as it is meant, and held to the limit", async () => {
  const { url } = await hook({ config: { verify: { scheme: "github", secret: SECRET } } });
  const post = (bytes: Buffer, encoding: string) =>
    send(url, new Uint8Array(bytes), {
      ...SIGNED_BY.github(bytes),
      ...{ "content-type": "application/json", "content-encoding": encoding },
    });
  const packers = { gzip: gzipSync, deflate: deflateSync, br: brotliCompressSync, "UTF-8": Buffer.from };
  for (const [note, pack] of Object.entries(packers))
    expect(await noteOf(await post(pack(JSON.stringify({ note })), note))).toBe(note);
  expect((await post(gzipSync(Buffer.alloc(26 * 1024 * 1024)), "gzip")).status).toBe(413);
  expect((await post(gzipSync("{}").subarray(0, 12), "gzip")).body.message).toContain("damaged");
  expect((await post(Buffer.from("{}"), "zstd")).body.message).toContain("gzip");
});

test("a Content-Type that names no type is as good as none", async () => {
  const { url } = await hook();
  for (const note of ["", "json", "application/json, application/json"])
    expect(await noteOf(await send(url, JSON.stringify({ note: `as ${note}` }), { "content-type": note }))).toBe(
      `as ${note}`,
    );
});

test("NUL and half a surrogate pair arrive as they were sent, and do not turn a form into UTF-16", async () => {
  const { url } = await hook({ config: { key: "body.note" } });
  expect(await noteOf(await send(url, '{"type":"\\u0000","note":"\\u0000\\ud800"}'))).toBe("\0\ud800");
  const form = await send(url, "__proto__=1&note=%00%ff", { "content-type": "application/x-www-form-urlencoded" });
  expect(form.status).toBe(400);
});

test("a sender that does not wait for its answer is heard, and one that breaks off is logged", async () => {
  const trigger = await hook();
  const { host, hostname, port, pathname } = new URL(trigger.url);
  const calls = [
    ["application/json", '{"note":"a"}', 0],
    ["application/json", '{"other":1}', 0],
    ["text/xml", "<note>b</note>", 0],
    ["application/json", '{"note"', 5],
  ] as const;
  for (const [index, [type, body, lacking]] of calls.entries()) {
    const head = `Host: ${host}\r\nContent-Type: ${type}\r\nContent-Length: ${body.length + lacking}`;
    connect(Number(port), hostname).resume().end(`POST ${pathname} HTTP/1.1\r\n${head}\r\n\r\n${body}`);
    await expect.poll(() => logOf(trigger), PATIENT).toHaveLength(index + 1);
  }
  const log = await logOf(trigger);
  expect(log.map(({ outcome }) => outcome)).toEqual(["started", "kept", "started", "refused"]);
  expect(log[3]?.reason).toContain("hung up");
});

test("an event that lacks all that a text names does not fill the field with the words around them", async () => {
  const { url } = await hook({ input: { note: "#{{event.body.number}} {{event.body.title}}" } });
  expect((await send(url, '{"issue":{"number":1}}')).body.outcome).toBe("kept");
  expect(await noteOf(await send(url, '{"number":1}'))).toBe("#1 ");
  const spare = await hook({ input: { note: "{{#if event.body.title}}{{event.body.title}}{{else}}None{{/if}}" } });
  expect(await noteOf(await send(spare.url, "{}"))).toBe("None");
});

test("under a new key, an event is not taken for one that had the same value under the old", async () => {
  const { id, url } = await hook({ config: { key: "body.customer" } });
  await send(url, '{"note":"a","customer":7,"order":1}');
  await runner.call("PUT", `/api/triggers/${id}`, { config: { key: "body.order" } });
  expect((await send(url, '{"note":"b","customer":2,"order":7}')).body.outcome).toBe("started");
});

test("a review on another branch does not cut the wait for a reply short", async () => {
  const stages = [
    review("aside"),
    wait("pause", { wait_ms: 1500, ...takes() }),
    script("answer", "'done'", { after: ["pause"], ...takes() }),
  ];
  const { url } = await hook({ config: { reply: { from: "answer.out", wait_seconds: 60 } } }, stages);
  expect(await send(url, '{"note":"a"}')).toMatchObject({ status: 200, body: "done" });
});

test("what GET gave can be sent back, as it is or with `input` or `mapping` changed", async () => {
  const config = { verify: { scheme: "github", secret: SECRET }, reply: { from: "idle.out" } };
  const read = await hook({ config, when: "event.body.a", input: { note: "{{event.body.a}}" } });
  const put = (changes: object) => runner.call("PUT", `/api/triggers/${read.id}`, { ...read, ...changes });
  expect(await put({})).toEqual({ ...read, revision: read.revision + 1 });
  expect((await put({ input: { note: "by input" } })).input).toEqual({ note: "by input" });
  expect((await put({ mapping: [{ ...read.mapping[0], value: "by uid" }] })).input).toEqual({ note: "by uid" });
});

test("a cursor that no page gave is refused", async () => {
  const { id } = await hook();
  for (const path of ["/api/triggers", `/api/triggers/${id}/events`])
    for (const cursor of ["1.5", "1e30", "x"])
      expect((await user.rest("GET", `${path}?cursor=${cursor}`)).status).toBe(422);
});

test("what a Slack app wrote itself starts no run, and what another wrote does", async () => {
  const trigger = await hook({
    config: { verify: { scheme: "slack", secret: SECRET } },
    input: { note: "{{event.body.event.text}}" },
  });
  for (const app_id of ["A1", "A2"]) {
    const event = { type: "message", text: "Done", bot_id: "B1", app_id };
    const body = JSON.stringify({ type: "event_callback", api_app_id: "A1", event_id: `Ev${app_id}`, event });
    await send(trigger.url, body, SIGNED_BY.slack(body));
  }
  expect((await logOf(trigger)).map(({ outcome }) => outcome)).toEqual(["filtered", "started"]);
});

test("a save warns of a newly required field that a sender must give by name", async () => {
  const { app_id } = await hook();
  async function warningsWith(...ids: string[]) {
    const input_schema = ids.map((id) => ({ id, type: "text", required: true }));
    const { warnings } = await runner.call("PUT", `/api/apps/${app_id}`, {
      name: "Orders",
      stages: IDLE,
      input_schema,
    });
    return warnings.filter(({ code }) => code === "breaks_trigger");
  }
  expect(await warningsWith("note")).toEqual([]);
  expect(await warningsWith("note", "region")).toMatchObject([{ message: expect.stringContaining("gives region") }]);
});
