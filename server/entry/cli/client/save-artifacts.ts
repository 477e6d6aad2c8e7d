import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Readable } from "node:stream";
import type { Artifact } from "../../../../shared/run/run.ts";
import { cannot } from "./local-files.ts";
import type { Remote } from "./remote.ts";

/** Four bytes each, and a number in front, still fit a file system's 255. */
const LONGEST_NAME = 60;
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;

/** Writes each to `FOLDER/STAGE/NAME`, and returns the paths. */
export async function saveArtifacts(remote: Remote, artifacts: Artifact[], folder: string): Promise<string[]> {
  const paths: string[] = [];
  const taken = new Set<string>();
  for (const { id, stage_id, name } of artifacts) {
    const named = (prefix: string): string => join(folder, safeName(stage_id), prefix + safeName(name));
    let path = named("");
    for (let copy = 2; taken.has(path.toLowerCase()); copy++) path = named(`${copy}-`);
    taken.add(path.toLowerCase());
    const { body } = await remote.send("GET", `/api/artifacts/${encodeURIComponent(id)}/download`);
    await mkdir(dirname(path), { recursive: true }).catch(cannot(`write to ${folder}`));
    await writeFile(path, body ? Readable.from(body) : "").catch(cannot(`write ${path}`));
    paths.push(path);
  }
  return paths;
}

/** A tool or a model may have chosen the name. It must not leave its folder, hide, or read as an option or a command. */
export function safeName(name: string): string {
  const kept = [...name.normalize().replace(/[^\p{L}\p{M}\p{N}._-]+/gu, "_")].slice(-LONGEST_NAME).join("");
  const bare = kept.replace(/^[._-]+|\.+$/g, "") || "file";
  return WINDOWS_DEVICE.test(bare) ? `_${bare}` : bare;
}
