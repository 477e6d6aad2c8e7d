import type { Json } from "../../../shared/json.ts";
import { BODY_TYPES, bodyFormatOf } from "../../../shared/skills/body-format.ts";
import { contentFromText } from "../../platform/content/index.ts";
import { Refusal } from "../../platform/rpc/index.ts";
import { decodeText } from "../../tools/index.ts";
import { byName, readPostedForm } from "../triggers/index.ts";

/** What a call says: its body or, if it has none, its query. */
export async function readEvent(
  bytes: Buffer | undefined,
  type: string | undefined,
  query: [string, string][],
): Promise<Json> {
  if (!bytes?.length) return byName(query);
  const form = await readPostedForm(bytes, type ?? "");
  if (form) return byName(form.entries.map(([name, value]) => [name, requireText(name, value)]));

  const format = bodyFormatOf(type);
  // A form that is none is JSON from `curl -d`.
  const text = await decodeText(bytes, format === "form" ? BODY_TYPES.json : (type ?? ""));
  if (text === undefined) throw new Refusal("bad_request", "The body is not text. Send JSON, a form or plain text.");
  if (!text.trim()) return byName(query);
  const isJson = format === "json" || format === "form" || (!type && /^\s*[{[]/.test(text));
  if (!isJson) return text;
  const read = await contentFromText(text, { format: "json" });
  if (!read.ok) throw new Refusal("bad_request", read.issues.map(({ message }) => message).join(" "));
  return read.value.format === "json" ? read.value.value : text;
}

function requireText(name: string, value: unknown): string {
  // A browser sends every line break as CR LF.
  if (typeof value === "string") return value.replaceAll("\r\n", "\n");
  throw new Refusal("invalid", `A callback takes no files, but “${name}” is one. Send a link to it instead.`);
}
