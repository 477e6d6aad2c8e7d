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
