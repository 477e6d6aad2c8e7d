import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { ExactNumber, stringifyJson } from "../../shared/json.ts";
import { withoutSecrets } from "./redaction.ts";
import { replyFile, responseBody } from "./response-body.ts";

const xml = (encoding: string, text = "Köln") => `<?xml version="1.0" encoding="${encoding}"?><city>${text}</city>`;
const RUSSIAN = "Заказ отправлен, и придёт в понедельник. Спасибо за покупку.";

test.each([
  ["its XML declaration", "application/xml", xml("ISO-8859-1"), "latin1"],
  ["its declaration, in a feed", "application/rss+xml", xml("Shift_JIS", "東京"), "shift_jis"],
  ["its declaration, under a plain type", "text/plain", xml("windows-1250", "Łódź"), "cp1250"],
  ["its declaration, with no type", "", xml("ISO-8859-15", "5 €"), "iso-8859-15"],
  ["its declaration, in UTF-16 with no mark", "text/xml", xml("UTF-16"), "utf-16be"],
  ["its declaration, not a page that it quotes", "text/xml", xml("latin1", '<meta charset="utf-8"/>ö'), "latin1"],
  ["the charset before the declaration", "text/xml; charset=utf-8", xml("ISO-8859-1"), "utf8"],
  ["the declaration, if the charset is unknown", "text/xml; charset=none", xml("ISO-8859-1"), "latin1"],
  ["the byte order mark before the charset", "text/xml; charset=iso-8859-1", "\uFEFF<a>Köln</a>", "utf-16le"],
  ["its meta tag", "text/html", '<!-- <meta charset="utf-8"> --><meta charset=koi8-r><p>Да', "koi8-r"],
  ["its http-equiv", "text/html", '<meta http-equiv="Content-Type" content="text/html; charset=gb2312">镕', "gbk"],
  ["the web's meaning of Latin-1", 'Text/CSV; Charset="ISO-8859-1"', "5 € “net”", "cp1252"],
  ["a charset that the web lacks", "text/plain; charset=cp850", "Köln", "cp850"],
  ["the Western code page, where a few letters cannot tell", "text/csv", "name\nMuñoz", "cp1252"],
  ["its bytes, where nothing is declared", "text/plain", RUSSIAN, "cp1251"],
])("a reply is decoded by %s", async (_title, type, text, encoding) => {
  expect(await responseBody(iconv.encode(text, encoding), type)).toEqual({ body: text.replace("\uFEFF", "") });
});

test("a large reply is decoded and cleared of secrets as a small one is", async () => {
  const text = `${RUSSIAN}\n`.repeat(20_000);
  const { body } = await responseBody(iconv.encode(`${text}a-shop-key`, "cp1251"), "text/plain");
  const parcel = new ExactNumber("8412630095517730451");
  expect(await withoutSecrets({ status: "ok", value: { body, parcel } }, ["a-shop-key"])).toStrictEqual({
    status: "ok",
    value: { body: `${text}[redacted]`, parcel },
  });
});

test.each([
  ["application/json; charset=iso-8859-1", "utf8"],
  ["application/json; charset=iso-8859-1", "latin1"],
  ["application/problem+json", "utf-16"],
])("JSON under %s is read from %s, with every digit", async (type, encoding) => {
  const text = '{"city":"Köln","parcel":8412630095517730451}';
  expect(stringifyJson((await responseBody(iconv.encode(text, encoding), type)).body)).toBe(text);
});

test.each(["application/pdf; charset=utf-8", "application/octet-stream", ""])(
  "bytes under %j are kept",
  async (type) => {
    const bytes = Buffer.from("%PDF-1.7\n\xe2\xe3\0\x01\x02\xff", "latin1");
    expect(await responseBody(bytes, type)).toEqual({ body: bytes.toString("base64"), encoding: "base64" });
  },
);

async function savedReply(bytes: Buffer, type: string) {
  const reply = { status: 200, headers: { "content-type": type }, ...(await responseBody(bytes, type)) };
  return Buffer.from(replyFile(reply, true, "reply")?.base64 ?? "", "base64");
}

test("a binary reply keeps its bytes, though they could be read as UTF-16", async () => {
  const samples = Buffer.from("ABCDEFGH", "utf16le");
  expect(await savedReply(samples, "application/octet-stream")).toEqual(samples);
});

test("a page that names its charset still reads right once it is a file", async () => {
  const page = '<meta charset="windows-1252">Köln';
  const saved = await savedReply(iconv.encode(page, "cp1252"), "text/html");
  expect(await responseBody(saved, "text/html")).toEqual({ body: page });
});
