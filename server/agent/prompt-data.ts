import { z } from "zod";
import type { Format } from "../../shared/app/data-type.ts";
import { type Json, jsonValue, stringifyJson } from "../../shared/json.ts";

/** The text stays byte for byte, so it is the tag that gives way when the text could close it. */
export function markAsData(attributes: string, text: string): string {
  let tag = "data";
  for (let count = 2; text.includes(`</${tag}>`); count++) tag = `data${count}`;
  return `<${tag} ${attributes}>\n${text}${text.endsWith("\n") ? "" : "\n"}</${tag}>`;
}

const USUAL_HEADER =
  /^(connection|keep-alive|transfer-encoding|date|server|vary|expires|cache-control|content-(type|length|encoding|security-policy)|access-control-.*|strict-transport-security)$/;

const answerSchema = z.strictObject({ status: z.number(), headers: z.record(z.string(), jsonValue), body: jsonValue });

/**
 * A web service's answer without the headers that every answer has, among which a small model loses the body.
 * Undefined for any other result, and for a server's error, whose message says whether a write may have happened.
 */
export function briefResult(ok: boolean, value: Json | undefined): string | undefined {
  const answer = answerSchema.safeParse(value).data;
  if (!answer?.body || answer.status >= 500) return undefined;
  const { status, headers, body } = answer;
  const telling = Object.entries(headers).filter(([name]) => !USUAL_HEADER.test(name));
  const shown = [stringifyJson(body), ...telling.map(([name, value]) => `${name}: ${value}`)].join("\n");
  if (ok) return shown;
  // Urged on after any other refusal, such as a 404, a small model starts to guess, and turns a read into a write.
  const advice = status === 400 || status === 422 ? "\nMend the call as the error says, and make it again." : "";
  return `The call failed: ${status} ${shown}${advice}`;
}

/** A fence that opens the text, or follows a few sentences of introduction. */
const OPENING = /^\s*((?:\p{L}[^\n]*[:.!][ \t\r]*\n\s*){0,3})(`{3,}|~{3,})([\w+#.-]*)(?:[^\n`{[<]*\n|[ \t]*(?=[{[<]))/u;
const HALF_OPENING = /^\s*`+[\w+#.-]*$/;
const HALF_CLOSING = /\r?\n`{0,2}$/;

/**
 * What a model wrote, without the code fence that it may have put around it. The text may still be growing.
 * Markdown has fences of its own, so there only one that calls itself Markdown, and holds everything, is removed.
 */
export function unfence(text: string, format: Format): string {
  const opening = OPENING.exec(text);
  if (!opening) return HALF_OPENING.test(text) ? "" : text;
  const [whole, introduction, fence = "", language = ""] = opening;
  const rest = text.slice(whole.length);
  const closing = [...rest.matchAll(new RegExp(`(?:\\r?\\n)?${fence}[ \\t]*$`, "gm"))].at(-1);
  const inside = closing ? rest.slice(0, closing.index) : rest.replace(HALF_CLOSING, "");
  if (format !== "markdown" && format !== "file") return inside;

  const after = closing ? rest.slice(closing.index + closing[0].length) : "";
  return /^(markdown|md)$/i.test(language) && !introduction && !after.trim() ? inside : text;
}
