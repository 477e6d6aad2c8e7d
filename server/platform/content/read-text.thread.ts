import { readFile } from "node:fs/promises";
import type { ArtifactDef } from "../../../shared/app/stage.ts";
import { parseJsonText } from "../../../shared/json.ts";
import { ok, type Result } from "../../../shared/result.ts";
import { type FileFacts, writeContent } from "./content.ts";
import { contentFromText } from "./parse-content.ts";

interface TextJob {
  /** The file with the text in UTF-16, which keeps even half a surrogate pair. */
  path: string;
  /** An `ArtifactDef`, as JSON text. */
  def: string;
  output: string;
}

/** Checks what a person wrote, and writes the bytes to store. */
export default async function readText({ path, def, output }: TextJob): Promise<Result<FileFacts>> {
  const type: ArtifactDef = Object(parseJsonText(def));
  const read = await contentFromText(await readFile(path, "utf16le"), type);
  return read.ok ? ok(await writeContent(output, read.value, type.id)) : read;
}
