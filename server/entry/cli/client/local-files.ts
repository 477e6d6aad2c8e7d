import { readFile } from "node:fs/promises";
import { isRecord } from "../../../../shared/json.ts";
import { parseJson } from "../../../../shared/parse-json.ts";
import { StartupError } from "../../../platform/config/index.ts";

const CAUSES: Record<string, string> = {
  ENOENT: "there is no such file or folder",
  EISDIR: "it is a folder",
  EACCES: "permission is denied",
};

/** For a `catch`. `action` is like `read app.json`. */
export function cannot(action: string): (error: unknown) => never {
  return (error) => {
    throw new StartupError(`Cannot ${action}: ${(isRecord(error) && CAUSES[String(error.code)]) || error}.`);
  };
}

export async function readJsonObject(path: string): Promise<Record<string, unknown>> {
  const { bytesToText } = await import("../../../platform/content/index.ts");
  const parsed = parseJson(bytesToText(await readFile(path).catch(cannot(`read ${path}`)))?.text ?? "");
  if (!parsed.ok) throw new StartupError(`${path} is not valid JSON. ${parsed.issues[0]?.message}`);
  if (!isRecord(parsed.value)) throw new StartupError(`${path} must hold a JSON object.`);
  return parsed.value;
}
