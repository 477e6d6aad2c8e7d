import { imageSize } from "image-size";
import mime from "mime";
import PostalMime, { type Address, type Attachment, type Email } from "postal-mime";
import { cleanMime, distinctNames, mendWestern, type NamedBytes } from "../../../platform/content/index.ts";
import { readMailHtml } from "./read-mail-html.ts";

interface ReadMail {
  fields: Record<"from" | "from_name" | "to" | "cc" | "reply_to" | "subject" | "text" | "html", string> &
    Record<"message_id" | "date", string | null>;
  /** The Message-ID of the first message of its conversation. */
  thread: string | undefined;
  headers: { key: string; value: string }[];
  files: NamedBytes[];
}

/** Takes one message apart. */
export default async function readMail(raw: Uint8Array): Promise<ReadMail | { damage: string }> {
  try {
    const mail = await PostalMime.parse(raw);
    const damage = damageOf(mail, Buffer.from(raw.buffer, raw.byteOffset, raw.length));
    return damage ? { damage } : describe(mail);
  } catch (error) {
    return { damage: `${error instanceof Error ? error.message : error}.` };
  }
}

function damageOf({ headers, text, html, attachments }: Email, raw: Buffer): string | undefined {
  if (!headers.some(({ key }) => ["from", "to", "subject", "date", "message-id"].includes(key))) {
    return "It has no sender, recipient, subject or date.";
  }
  if (!raw.includes("\n") && raw.includes("\r")) return "Its lines have lost their ends.";
  const type = headers.find(({ key }) => key === "content-type")?.value ?? "";
  if (!/^multipart\//i.test(type)) return undefined;
  const [, quoted, bare] = /boundary\s*=\s*(?:"([^"]+)"|([^\s;]+))/i.exec(type) ?? [];
  const boundary = quoted ?? bare;
  if (boundary !== undefined && raw.includes(`--${boundary}--`)) return undefined;
  if (!text && !html && attachments.length === 0) return "None of its parts can be found.";
  // Some programs leave the last line out of a message that is whole. Half a file, though, would pass for the file.
  return boundary !== undefined && attachments.length > 0 ? "It ends within an attachment." : undefined;
}

function describe(mail: Email): ReadMail {
  const html = mendWestern(mail.html ?? "");
  const page = readMailHtml(html);
  const [sender] = mailboxesOf(mail.from && [mail.from]);
  const date = new Date(mail.date ?? "");
  const ids = [mail.references, mail.inReplyTo, mail.messageId].join(" ");
  return {
    fields: {
      from: sender?.address ?? "",
      from_name: mendWestern(sender?.name ?? ""),
      to: spell(mail.to),
      cc: spell(mail.cc),
      reply_to: spell(mail.replyTo) || (sender?.address ?? ""),
      subject: mendWestern(mail.subject ?? ""),
      text: mendWestern(mail.text?.trim() ?? "") || page.text,
      html,
      message_id: mail.messageId ?? null,
      date: Number.isNaN(date.getTime()) ? null : date.toISOString(),
    },
    thread: /<[^<>\s]+>/.exec(ids)?.[0],
    headers: mail.headers,
    files: filesOf(mail.attachments, page.pictures),
  };
}

function mailboxesOf(addresses: Address[] = []): { name: string; address?: string }[] {
  return addresses.flatMap((entry) => entry.group ?? [entry]);
}

/** As the tools that send mail take them. */
function spell(addresses: Address[] | undefined): string {
  return mailboxesOf(addresses)
    .flatMap(({ address }) => address || [])
    .join(", ");
}

const SIGNATURES = /^application\/(?:x-)?(?:pkcs7|pgp)-signature$/;

function filesOf(attachments: Attachment[], shown: Map<string, number>): NamedBytes[] {
  const files = attachments
    .filter((part) => !SIGNATURES.test(part.mimeType) && !isDecoration(part, shown))
    .map((part, index) => {
      const type = cleanMime(part.mimeType);
      const name = mendWestern(part.filename ?? "") || `attachment-${index + 1}.${mime.getExtension(type) ?? "bin"}`;
      return { name, mime: type, bytes: bytesOf(part) };
    });
  const names = distinctNames(files.map(({ name }) => name));
  return files.map((file, index) => ({ ...file, name: names[index] ?? file.name }));
}

function bytesOf({ content }: Attachment): Uint8Array {
  return typeof content === "string" ? Buffer.from(content) : new Uint8Array(content);
}

/** A banner of 600 by 150 is within these, and a photo or the screenshot of a window is not. */
const DECORATION = { pixels: 100_000, bytes: 100 * 1024 };

/** A logo or an icon: a small picture that is part of the page. */
function isDecoration(part: Attachment, shown: Map<string, number>): boolean {
  const area = shown.get(part.contentId ?? "");
  const isEmbedded = area !== undefined || (part.related === true && part.disposition !== "attachment");
  const bytes = bytesOf(part);
  if (!isEmbedded || bytes.length > DECORATION.bytes) return false;
  try {
    const { width, height } = imageSize(bytes);
    return (area || width * height) <= DECORATION.pixels;
  } catch {
    return false;
  }
}
