import { existsSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";

/** Every program of this name, in the order of the server's PATH. */
export function findOnPath(name: string): string[] {
  const folders = new Set([...(process.env.PATH ?? "").split(delimiter), "/usr/bin", "/bin"]);
  return [...folders]
    .filter((folder) => isAbsolute(folder))
    .map((folder) => join(folder, name))
    .filter((path) => existsSync(path));
}
