import { extname } from "node:path/posix";
import { cleanFileName } from "../file-label.ts";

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
