import { z } from "zod";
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
