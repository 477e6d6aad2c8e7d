import { extname } from "node:path/posix";
import mime from "mime";
import type { ToolFile } from "../../../shared/run/tool-file.ts";

const LONGEST_NAME = 255;

/** A name with no folder, control character or half surrogate. Everything else, in any script, is kept. */
export function cleanFileName(name: string): string {
  const base = name.slice(Math.max(name.lastIndexOf("/"), name.lastIndexOf("\\")) + 1);
  const characters = [...base.replace(/[\p{Cc}\p{Cs}]/gu, "").trim()];
  return characters.slice(-LONGEST_NAME).join("") || "file";
}

/** A bare media type that is safe in a header. */
export function cleanMime(mime: string | undefined): string {
  return /^[\w.+-]{1,100}\/[\w.+-]{1,100}(?=$|\s*;)/.exec(mime ?? "")?.[0].toLowerCase() ?? "application/octet-stream";
}

export function mimeOfName(name: string): string {
  return mime.getType(name) ?? "application/octet-stream";
}

export interface NamedBytes {
  name: string;
  mime: string;
  bytes: Uint8Array;
}

export function toToolFile({ name, mime, bytes }: NamedBytes): ToolFile {
  return { name, mime, base64: Buffer.from(bytes).toString("base64") };
}

export function fromToolFile({ name, mime, base64 }: ToolFile): NamedBytes {
  return { name, mime, bytes: Buffer.from(base64, "base64") };
}

/**
 * A name for each path that no other has, since a row finds its file by name. Files of one name are told apart by
 * their folders, or else by a number.
 */
export function distinctNames(paths: readonly string[]): string[] {
  const counts = new Map<string, number>();
  for (const name of paths.map(cleanFileName)) counts.set(name, (counts.get(name) ?? 0) + 1);
  const taken = new Set<string>();
  return paths.map((path) => {
    const base = cleanFileName(path);
    const wanted = counts.get(base) === 1 ? base : cleanFileName(path.split("/").filter(Boolean).join(" - "));
    const extension = extname(wanted);
    const stem = wanted.slice(0, wanted.length - extension.length);
    let name = wanted;
    for (let number = 2; taken.has(name); number++) name = `${stem} (${number})${extension}`;
    taken.add(name);
    return name;
  });
}
