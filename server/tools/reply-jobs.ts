import { parseJsonText, stringifyJson } from "../../shared/json.ts";
import { bytesToText } from "../platform/content/index.ts";
import { redact } from "../platform/outbound/index.ts";
import { inThread } from "../platform/threads/index.ts";

/** The work on a reply that cannot pause. JSON crosses to a thread as text, which keeps its exact numbers. */
export type ReplyJob =
  { kind: "detect"; bytes: Uint8Array } | { kind: "redact" | "redact_json"; text: string; secrets: readonly string[] };

/** Each job takes about 40 ms a MB. */
const INLINE_SIZE = 1024 * 1024;
/** For each byte of a reply: its text, its parsed JSON, and both again once redacted. */
const BYTES_IN_MEMORY = 12;
/** A few letters cannot tell the Latin code pages apart, and the web's fallback is the Western one. */
const WESTERN_LANGUAGE = "fr";

/** `detect` gives the name of an encoding, or nothing for bytes that are not text. */
export function runReplyJob(job: ReplyJob): string {
  switch (job.kind) {
    case "detect":
      return bytesToText(job.bytes, undefined, WESTERN_LANGUAGE)?.encoding ?? "";
    case "redact":
      return redact(job.text, job.secrets);
    case "redact_json":
      return stringifyJson(redact(parseJsonText(job.text), job.secrets));
  }
}

/** A large reply is worked on in a thread. */
export async function replyJob(job: ReplyJob): Promise<string> {
  const size = (job.kind === "detect" ? job.bytes : job.text).length;
  if (size <= INLINE_SIZE) return runReplyJob(job);
  const answer = await inThread<typeof runReplyJob>("reply", job, { bytes: size * BYTES_IN_MEMORY });
  if (answer === undefined) throw new Error("The reply is too large to read.");
  return answer;
}
