import { unescape as percentDecode } from "node:querystring";
import { type Field, fieldName, isBlank } from "../../../shared/app/field.ts";
import { LIMITS, TOO_MANY_FILES } from "../../../shared/limits.ts";
import { blobChunks } from "../../platform/blobs/index.ts";
import { sendGuarded } from "../../platform/outbound/index.ts";
import { Refusal, type Services } from "../../platform/rpc/index.ts";
import { fileNameIn } from "../../tools/index.ts";
import type { createUpload } from "../files/index.ts";
import { isOurLink, LINK_PATH, openArtifactLink } from "./artifact-links.ts";
import { PostedFile } from "./posted-body.ts";

type Linked = Parameters<typeof createUpload>[2];

const MOST_LINKS = 20;

/** The caller is not the owner, so no private host is open to them. */
const RULES = { allowHosts: null, maxBodyMb: LIMITS.fileBytes / 1024 / 1024, timeoutMs: 120_000 };

/** Turns what each file field was sent, a file or a link, into an upload. `upload` returns its id. */
export async function withUploads(
  services: Services,
  fields: readonly Field[],
  given: Record<string, unknown>,
  { upload, signal }: { upload(file: Linked): Promise<string>; signal: AbortSignal },
): Promise<Record<string, unknown>> {
  const answers = new Map(Object.entries(given));
  for (const field of fields) {
    const answer = answers.get(field.id);
    if (field.type !== "file" || isBlank(answer)) continue;
    const files: unknown[] = Array.isArray(answer) ? answer : [answer];
    if (files.length > LIMITS.filesInAField && files.some((file) => file instanceof PostedFile))
      throw new Refusal("too_large", TOO_MANY_FILES);
    try {
      if (files.filter((file) => !(file instanceof PostedFile)).length > MOST_LINKS)
        throw new Refusal("too_large", `One call takes at most ${MOST_LINKS} links for it.`);
      const ids = [];
      for (const file of files) {
        const posted = file instanceof PostedFile && { name: file.name, mime: file.mime, bytes: file.bytes() };
        ids.push(await upload(posted || (await fetchLink(services, file, signal))));
      }
      answers.set(field.id, field.multiple || Array.isArray(answer) ? ids : ids[0]);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const isLinked = files.some((file) => !(file instanceof PostedFile));
      const message = `${fieldName(field)}${isLinked ? " takes a link to a file." : ":"} ${error.message}`;
      throw new Refusal("invalid", message, [{ path: `input.${field.id}`, message }]);
    }
  }
  return Object.fromEntries(answers);
}

async function fetchLink(services: Services, link: unknown, signal: AbortSignal): Promise<Linked> {
  const url = typeof link === "string" ? URL.parse(link) : null;
  if (!url || !/^https?:$/.test(url.protocol))
    throw new Refusal(
      "invalid",
      "This is not an http or https address. A form can send the file itself, as multipart/form-data.",
    );
  const token = url.pathname.slice(LINK_PATH.length);
  if (url.pathname.startsWith(LINK_PATH) && isOurLink(services, token)) {
    const { name, mime, blob_hash } = await openArtifactLink(services, token);
    return { name, mime, bytes: blobChunks(services.db, blob_hash) };
  }
  const result = await sendGuarded({ method: "GET", url, headers: { "user-agent": "Stagecraft" }, signal }, RULES);
  // The guard's second sentence is advice for a run.
  if (result.kind !== "answered") throw new Refusal("invalid", `It cannot be read: ${result.reason.split(". ")[0]}.`);
  const { status, headers } = result.head;
  if (status >= 300) throw new Refusal("invalid", `${url.host} answered ${status}.`);
  const name = fileNameIn(headers) ?? percentDecode(url.pathname.split("/").at(-1) ?? "");
  return { name: name || "file", mime: headers["content-type"], bytes: result.body };
}
