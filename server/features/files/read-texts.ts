import { LIMITS } from "../../../shared/limits.ts";
import { readBlob } from "../../platform/blobs/index.ts";
import { listZip, loadedSize, type PackedFile, readOffThread } from "../../platform/content/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { memory } from "../../platform/memory/index.ts";
import { Refusal } from "../../platform/rpc/index.ts";
import type { Upload } from "./uploads.ts";

const ZIP_NAME = /\.(?:zip|skill)$/i;
const TEXT_NAME = /\.(?:md|markdown|txt|csv|json|ya?ml|html|xml|py|js|ts|sql)$/i;
const MOST_KB_IN_A_FOLDER = 200;
const MOST_FILES_IN_A_FOLDER = 101;

type Source = Pick<PackedFile, "name" | "size" | "bytes"> & Pick<Upload, "languages">;

function sourceOf(db: Db, upload: Upload): Source {
  return { ...upload, bytes: () => readBlob(db, upload.blob_hash) };
}

async function textOf({ name, bytes, languages }: Source, reading: Upload["reading"] = {}): Promise<string> {
  const read = await readOffThread({ bytes: await bytes(), type: { format: "code" }, reading, languages });
  if (read.kind === "content" && "text" in read.content) return read.content.text;
  throw new Refusal(
    "invalid",
    `${name}: ${read.kind === "unreadable" ? read.issues[0]?.message : "This is not text."}`,
  );
}

/** For a file that is imported into a definition, and so cannot be larger than one. */
export function readUploadText(db: Db, upload: Upload): Promise<string> {
  if (upload.size <= LIMITS.definitionBytes) return textOf(sourceOf(db, upload), upload.reading);
  const limit = `${LIMITS.definitionBytes / 1024 / 1024} MB`;
  throw new Refusal("too_large", `${upload.name} is larger than ${limit}, which is the limit for an import.`);
}

async function sourcesIn(db: Db, upload: Upload): Promise<Source[]> {
  if (!ZIP_NAME.test(upload.name)) return [sourceOf(db, upload)];
  const files = await listZip(await readBlob(db, upload.blob_hash));
  if (!files.ok) throw new Refusal("invalid", `${upload.name}: ${files.issues[0]?.message}`);
  const damaged = (): Promise<never> =>
    Promise.reject(new Refusal("invalid", `${upload.name} is damaged. Make it again.`));
  return files.value.map((file) => ({
    ...file,
    languages: upload.languages,
    bytes: () => file.bytes().catch(damaged),
  }));
}

/** The text files among the uploads of a skill's folder, and in any zip among them. */
export function readFolderTexts(db: Db, uploads: Upload[]): Promise<{ path: string; text: string }[]> {
  const bytes = loadedSize({ format: "file", size: Math.max(0, ...uploads.map(({ size }) => size)) });
  return memory.using(bytes, { owner: uploads[0]?.owner_id, level: "data" }, () => textsIn(db, uploads));
}

async function textsIn(db: Db, uploads: Upload[]): Promise<{ path: string; text: string }[]> {
  const texts: { path: string; text: string }[] = [];
  for (const upload of uploads) {
    for (const source of (await sourcesIn(db, upload)).filter(({ name }) => TEXT_NAME.test(name))) {
      if (source.size > MOST_KB_IN_A_FOLDER * 1000) {
        throw new Refusal(
          "invalid",
          `${source.name} is larger than ${MOST_KB_IN_A_FOLDER} kB. Split it, or leave it out.`,
        );
      }
      if (texts.push({ path: source.name, text: await textOf(source) }) > MOST_FILES_IN_A_FOLDER) {
        throw new Refusal("invalid", `There are more than ${MOST_FILES_IN_A_FOLDER} text files. Leave some out.`);
      }
    }
  }
  return texts;
}
