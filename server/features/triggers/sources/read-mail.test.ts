import iconv from "iconv-lite";
import MailComposer from "nodemailer/lib/mail-composer";
import { describe, expect, test } from "vitest";
import { whyIgnored } from "./mail-loops.ts";
import readMail from "./read-mail.thread.ts";

async function read(raw: string | Buffer) {
  const mail = await readMail(Buffer.from(raw));
  if ("damage" in mail) throw new Error(mail.damage);
  return mail;
}

const compose = (options: ConstructorParameters<typeof MailComposer>[0]): Promise<Buffer> =>
  new MailComposer({ from: "ana@example.org", ...options }).compile().build();

/** As much of a PNG as says its size. */
function picture(width: number, height: number, bytes = 2000): Buffer {
  const file = Buffer.alloc(bytes);
  Buffer.from("89504e470d0a1a0a0000000d49484452", "hex").copy(file);
  file.writeUInt32BE(width, 16);
  file.writeUInt32BE(height, 20);
  return file;
}

describe("a message", () => {
  test("gives bare addresses, and the first message of its thread", async () => {
    const { fields, thread } = await read(
      await compose({
        from: '"Núñez, Ana" <Ana@example.org>',
        to: "Help <help@example.com>, Team: bo@example.com, cy@example.com;",
        references: ["<first@example.org>", "<second@example.com>"],
        inReplyTo: "<second@example.com>",
        date: new Date("2026-03-01T10:00:00+02:00"),
      }),
    );
    expect(fields).toMatchObject({
      from: "Ana@example.org",
      from_name: "Núñez, Ana",
      reply_to: "Ana@example.org",
      to: "help@example.com, bo@example.com, cy@example.com",
      cc: "",
      date: "2026-03-01T08:00:00.000Z",
    });
    expect(thread).toBe("<first@example.org>");
  });

  test.each([
    ["windows-1251", "Счёт за март"],
    ["shift_jis", "請求書です"],
    ["gb2312", "三月发票"],
    ["ks_c_5601-1987", "청구서"],
    ["iso-8859-2", "Zażółć gęślą"],
    ["windows-1252", "“Café” – 5 €"],
  ])("is read in %s", async (charset, words) => {
    const bytes = iconv.encode(words, charset);
    const head = `Subject: =?${charset}?B?${bytes.toString("base64")}?=\r\nContent-Type: text/plain; charset=${charset}`;
    const { fields } = await read(Buffer.concat([Buffer.from(`${head}\r\n\r\n`), bytes]));
    expect(fields).toMatchObject({ subject: words, text: words });
  });

  test("with only HTML gives its words unchanged, a table's rows on lines, and its links", async () => {
    const html = `<html><head><title>Mail</title><style>p { color: red }</style></head><body>
      <table><tr><td><p>Order <b>AB_12*3</b> &amp; more&nbsp;[new]</p><p>1. Thanks<br>Ana</p>
      <table><thead><tr><th>Item</th><th>Price</th></tr></thead><tbody><tr><td>Tea</td><td>4.50</td></tr></tbody></table>
      <div style="display: none">Unseen</div><ul><li>One<li>Two</ul><a href="https://example.org/track?a_b=1">Track it</a><img src="https://example.org/pixel.gif"></td></tr></table>`;
    expect((await read(await compose({ html }))).fields.text).toBe(
      "Order AB_12*3 & more [new]\n\n1. Thanks\nAna\n\nItem Price\nTea 4.50\n\n- One\n- Two\n\nTrack it (https://example.org/track?a_b=1)",
    );
  });

  test("has as files what was attached and the photos in it, but not its logos or its signature", async () => {
    const inline = (cid: string, content: Buffer) => ({ cid, content, filename: `${cid}.png` });
    const { files } = await read(
      await compose({
        html: '<img src="cid:photo" width="200" height="150"><img src="cid:screen"><img src="cid:logo"><img src="cid:sharp" width="200" height="60">',
        attachments: [
          inline("photo", picture(4000, 3000, 300_000)),
          inline("screen", picture(900, 500)),
          inline("logo", picture(180, 60)),
          inline("sharp", picture(1000, 300)),
          { filename: "icon.png", content: picture(16, 16) },
          { filename: "März.csv", content: "a" },
          { filename: "März.csv", content: "b" },
          { filename: false, contentType: "application/pdf", content: "%PDF" },
          { filename: "smime.p7s", contentType: "application/pkcs7-signature", content: "x" },
        ],
      }),
    );
    const names = ["photo.png", "screen.png", "icon.png", "März.csv", "März (2).csv", "attachment-6.pdf"];
    expect(files.map(({ name }) => name)).toEqual(names);
  });

  test("is damaged when it is no mail, has lost its parts, or ends within an attachment", async () => {
    const whole = await compose({ text: "Hi", attachments: [{ filename: "a.pdf", content: Buffer.alloc(9000) }] });
    await expect(read(whole.subarray(0, -500))).rejects.toThrow("ends within an attachment");
    await expect(read(Buffer.alloc(300, 0xfe))).rejects.toThrow("no sender");
    await expect(read("Subject: Hi\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\nHi")).rejects.toThrow("parts");
    await expect(read("From: ana@example.org\rSubject: Hi\r\rHi")).rejects.toThrow("lines");
    const unclosed = "Subject: Hi\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n--b\r\n\r\nAll here";
    expect((await read(unclosed)).fields.text).toBe("All here");
  });
});

describe("what starts no run", () => {
  async function reason(head: string, include_automated: boolean): Promise<string | undefined> {
    const { fields, headers } = await read(`${head}\r\nFrom: ana@example.org\r\n\r\n--b\r\n\r\nHello\r\n--b--`);
    return whyIgnored({ ...fields, headers, ownAddresses: ["me@example.com"] }, { include_automated });
  }

  test.each([
    ["X-Stagecraft-Sent: yes", "Stagecraft sent it"],
    ["From: Me <ME@example.com>", "own address"],
    ["Delivered-To: ana@example.org", "own address"],
    ["Auto-Submitted: Auto-Replied (vacation)", "automatic reply"],
    ["Auto-Submitted: auto-generated\r\nIn-Reply-To: <a@example.com>", "automatic reply"],
    ["Auto-Submitted: auto-generated\r\nX-MS-Exchange-Inbox-Rules-Loop: ana@example.org", "automatic reply"],
    ["Precedence: auto_reply", "automatic reply"],
    ["X-Autoreply: yes", "automatic reply"],
    ["Subject: Automatic reply: Your order", "automatic reply"],
    ["Return-Path: <>", "no return address"],
    ["From: Mail Delivery <MAILER-DAEMON@example.org>", "bounce"],
    ["Content-Type: multipart/report; boundary=b;\r\n report-type=delivery-status", "bounce"],
    ["Content-Type: multipart/report; report-type=disposition-notification; boundary=b", "read receipt"],
  ])("never: %j", async (head, words) => {
    expect(await reason(head, true)).toContain(words);
  });

  test.each(["Auto-Submitted: auto-generated", "Precedence: bulk"])("unless asked for: %s", async (head) => {
    expect(await reason(head, false)).toContain("turn on notifications and bulk mail");
    expect(await reason(head, true)).toBeUndefined();
  });

  test.each([
    "Auto-Submitted: no",
    "Precedence: list\r\nList-Id: <support.example.com>",
    "X-Auto-Response-Suppress: All",
    "Subject: Out of office: who covers for me?",
    "Subject: Re: Automatic reply: Your order\r\nIn-Reply-To: <a@example.com>",
    "Return-Path: <bounces@example.org>",
  ])("a person's mail does start one: %j", async (head) => {
    expect(await reason(head, false)).toBeUndefined();
  });
});
