import { z } from "zod";
import { didYouMean, nearestName } from "../../../../shared/app/nearest-name.ts";
import { StartupError } from "../../../platform/config/index.ts";
import type { Remote } from "./remote.ts";
import { printable } from "./terminal.ts";

const APP_ID = /^app_[a-z0-9]{22}$/;

const listedSchema = z.object({
  id: z.string(),
  name: z.string(),
  owner: z.object({ name: z.string() }),
  can: z.object({ own: z.boolean() }),
});
type Listed = z.output<typeof listedSchema>;

export async function listApps(remote: Remote): Promise<Listed[]> {
  const apps: Listed[] = [];
  for (let query: string | undefined = "?limit=1000"; query; ) {
    const response = await remote.send("GET", `/api/apps${query}`);
    const page = z.array(listedSchema).safeParse(await response.json().catch(() => undefined)).data;
    if (!page) throw new StartupError(`${remote.origin} is not a Stagecraft server. Check STAGECRAFT_URL.`);
    apps.push(...page);
    query = /(\?[^>]*)>; rel="next"/.exec(response.headers.get("link") ?? "")?.[1];
  }
  return apps;
}

export function onlyNamed(apps: Listed[], name: string): string | undefined {
  const named = apps.filter((app) => app.name.toLowerCase() === name.toLowerCase());
  if (named.length < 2) return named[0]?.id;
  const lines = named.map(({ id, owner }) => `  ${id}, owned by ${owner.name}`);
  throw new StartupError(printable([`Several Apps are named “${name}”. Give the id of one:`, ...lines].join("\n")));
}

/** The id of the App that an id or a name stands for. */
export async function findApp(remote: Remote, idOrName: string): Promise<string> {
  if (APP_ID.test(idOrName)) return idOrName;
  const apps = await listApps(remote);
  const id = onlyNamed(apps, idOrName);
  if (id) return id;
  const nearest = nearestName(
    idOrName,
    apps.map(({ name }) => name),
  );
  throw new StartupError(printable(`This token sees no App named “${idOrName}”.${didYouMean(nearest)}`));
}
