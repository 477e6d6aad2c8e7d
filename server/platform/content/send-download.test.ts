import Fastify, { type LightMyRequestResponse } from "fastify";
import { afterAll, expect, test } from "vitest";
import { putBlob } from "../blobs/blobs.ts";
import { createTestDatabase } from "../db/testing/test-database.ts";
import type { Content } from "./content.ts";
import { encodeContent } from "./content.ts";
import { sendDownload } from "./send-download.ts";

const { db, close } = await createTestDatabase();
afterAll(close);

async function download(content: Content, as?: string): Promise<LightMyRequestResponse> {
  const { bytes, mime, name } = encodeContent(content, "out");
  const { hash, size } = await putBlob(db, bytes);
  const file = { blob_hash: hash, size, mime, name, format: content.format };
  return Fastify()
    .get("/", (_, reply) => sendDownload(reply, db, file, as))
    .inject("/");
}

function column(...cells: string[]): Content {
  return { format: "csv", table: { columns: ["=a"], rows: cells.map((cell) => [cell]) } };
}

test("a csv downloads as its stored bytes", async () => {
  const response = await download(column("=SUM(A1:A9)", "00742", "one\ntwo"));
  expect(response.body).toBe('=a\r\n=SUM(A1:A9)\r\n00742\r\n"one\ntwo"\r\n');
  expect(response.headers).toMatchObject({ "content-type": "text/csv; charset=utf-8", "content-length": "35" });
});

test("for a spreadsheet it gets a BOM, and formulas become text while numbers stay numbers", async () => {
  const response = await download(
    column("=SUM(A1:A9)", "@x", "-2+3", " =1", "+1 555", "-5", "-1.5e3", "a=b", ""),
    "spreadsheet",
  );
  expect(response.body.split("\r\n")).toEqual([
    "\uFEFF'=a",
    "'=SUM(A1:A9)",
    "'@x",
    "'-2+3",
    "' =1",
    "+1 555",
    "-5",
    "-1.5e3",
    "a=b",
    '""',
    "",
  ]);
});

test("characters and quoted line breaks survive the borders between chunks", async () => {
  const cell = `${"季\r\n=".repeat(30)}"`;
  const content = column(...Array.from({ length: 15_000 }, () => cell));
  const [exact, forSpreadsheet] = [await download(content), await download(content, "spreadsheet")];
  expect(forSpreadsheet.body === `\uFEFF'${exact.body}`).toBe(true);
});

test("a file keeps its name, and cannot run on our origin", async () => {
  const svg = Buffer.from("<svg><script>alert(1)</script></svg>");
  const { headers } = await download({ format: "image", name: '季報 "été" 🙂.svg', mime: "image/svg+xml", bytes: svg });
  expect(headers).toMatchObject({
    "content-disposition": `attachment; filename="__ __t__ _.svg"; filename*=UTF-8''${encodeURIComponent('季報 "été" 🙂.svg')}`,
    "content-security-policy": "sandbox; default-src 'none'",
    "x-content-type-options": "nosniff",
  });
});

test("another format is refused by name", async () => {
  const response = await download(column("a"), "pdf");
  expect([response.statusCode, response.json().message]).toEqual([
    400,
    expect.stringContaining('"pdf" is not available for csv'),
  ]);
});
