import { once } from "node:events";
import { request } from "node:http";
import { afterAll, expect, test } from "vitest";
import type { FileField } from "../../../shared/app/field.ts";
import { LIMITS } from "../../../shared/limits.ts";
import type { RestReply } from "../../entry/http/testing/api-client.ts";
import { startTestServer } from "../../entry/http/testing/test-server.ts";
import { loadContent } from "../../platform/content/store-content.ts";
import { pdf } from "../../platform/content/testing/office-files.ts";
import { storeUpload } from "./store-uploads.ts";

const server = await startTestServer({}, { worker: false });
afterAll(() => server.close());
const owner = await server.addUser();

const FIELD: FileField = { uid: "u", id: "orders", type: "file" };
const PART = '--b\r\nContent-Disposition: form-data; name="file"; filename="a.bin"\r\n\r\n';
const MULTIPART = { "content-type": "multipart/form-data; boundary=b" };

function upload(name: string, content: string | Uint8Array, field = "file"): Promise<RestReply> {
  const form = new FormData();
  form.append(field, new Blob([Buffer.from(content)]), name);
  return owner.rest("POST", "/api/files", form);
}

test("an upload keeps its name in any script, and equal bytes get different ids", async () => {
  const [first, second] = await Promise.all([upload("季報 été 🙂.csv", "a\n1"), upload("b.csv", "a\n1")]);
  expect(first).toMatchObject({ status: 201, body: { name: "季報 été 🙂.csv", size: 3 } });
  expect(first.body.id).not.toBe(second.body.id);
});

test("only its owner can preview, correct or use an upload", async () => {
  const { id } = (await upload("a.csv", "a\n1")).body;
  const other = await server.addUser("Other", "admin");
  expect((await other.rest("POST", `/api/files/${id}/preview`, {})).status).toBe(404);
  expect((await other.rest("POST", `/api/files/${id}/correct`, { reading: {} })).status).toBe(404);
  expect((await storeUpload(server.db, other.actor.id, id, FIELD)).ok).toBe(false);
  expect((await server.anonymous.rest("POST", "/api/files", new FormData())).status).toBe(401);
});

test("a request without the file field is told what to send", async () => {
  const expected = { status: 400, body: { message: expect.stringContaining("field named “file”") } };
  expect(await upload("a.csv", "a", "attachment")).toMatchObject(expected);
  expect(await owner.rest("POST", "/api/files", { file: "a" })).toMatchObject(expected);
});

test("a body that ends in the middle of the file stores nothing", async () => {
  const response = await owner.fetch("/api/files", { method: "POST", headers: MULTIPART, body: `${PART}half` });
  expect(response.status).toBe(400);
  expect(await server.db.selectFrom("uploads").select("id").where("name", "=", "a.bin").execute()).toEqual([]);
});

test.each([
  ["from its length, before it is sent", { "content-length": LIMITS.fileBytes * 2 }, 0],
  ["at the limit, when no length was given", {}, LIMITS.fileBytes + 1000],
])("too large a file is refused %s", async (_, length, sent) => {
  const headers = { ...MULTIPART, ...length, authorization: `Bearer ${owner.token}` };
  const sending = request(`${server.url}/api/files`, { method: "POST", headers });
  sending.write(PART);
  sending.write(Buffer.alloc(sent));
  const [response] = await once(sending, "response");
  sending.destroy();
  expect(response.statusCode).toBe(413);
});

test("the preview shows how a large table was read, and checks all of it", async () => {
  const { id } = (await upload("a.csv", `Orders\nid;Total\n${"00742;3,50\n".repeat(20_000)}x;lots`)).body;
  expect(await owner.trpc.files.preview.mutate({ id, columns: [{ name: "total", type: "number" }] })).toMatchObject({
    issues: [{ message: 'Row 20003, column "total": expected a number, got "lots".' }],
    found: { header_row: 2, row_count: 20_001, source: { delimiter: ";" }, table: { rows: { length: 5 } } },
  });
});

test("a correction makes a new upload, and leaves the first as it was", async () => {
  const field: FileField = { ...FIELD, format: "csv", columns: [{ name: "due", type: "date" }] };
  const { id } = (await upload("a.csv", "due\n03/04/2027")).body;
  const copy = await owner.trpc.files.correct.mutate({ id, reading: { date_order: "day_first" } });
  const stored = await storeUpload(server.db, owner.actor.id, copy.id, field);
  expect(await loadContent(server.db, stored.value)).toMatchObject({ table: { rows: [["2027-04-03"]] } });
  expect((await storeUpload(server.db, owner.actor.id, id, field)).ok).toBe(false);
});

test("a file that cannot be read fails by name", async () => {
  const { id } = (await upload("scan.pdf", pdf([""]))).body;
  expect(await storeUpload(server.db, owner.actor.id, id, { ...FIELD, format: "markdown" })).toMatchObject({
    issues: [{ message: expect.stringMatching(/^scan\.pdf: This PDF has only blank pages/) }],
  });
  expect(await storeUpload(server.db, owner.actor.id, id, { ...FIELD, format: "image" })).toMatchObject({
    issues: [{ message: expect.stringMatching(/^scan\.pdf: This is not a PNG/) }],
  });
});
