import { z } from "zod";
import { stringifyJson } from "../../../../shared/json.ts";
import type { Remote } from "./remote.ts";

export const savedAppSchema = z.object({
  id: z.string(),
  version: z.int(),
  name: z.string(),
  warnings: z.array(z.object({ path: z.string(), message: z.string() })),
});

/** A version as the server exports it, after the keys of `head`. */
export async function appFile(remote: Remote, app: { id: string; version: number }, head: object): Promise<string> {
  const definition = await remote.json(z.looseObject({}), "GET", `/api/apps/${app.id}/export?version=${app.version}`);
  return `${stringifyJson({ ...head, ...definition }, null, 2)}\n`;
}
