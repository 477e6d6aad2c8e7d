import type { Caller } from "./access.ts";

export const PRIVATE_APP = "Unshared plan";
export const OWNERS_DATA = "owners-own-data";
export const COLLEAGUES_DATA = "colleagues-own-data";
export const SAVED_KEY = "a-saved-key";

/** Words that the fixtures plant, with the only callers whose replies may ever hold them. */
const READERS: Record<string, Caller[]> = {
  [PRIVATE_APP]: ["owner", "editor"],
  [OWNERS_DATA]: ["owner"],
  [COLLEAGUES_DATA]: [],
  [SAVED_KEY]: [],
};

export function leaksIn(reply: string, caller: Caller): string[] {
  return Object.entries(READERS)
    .filter(([secret, readers]) => reply.includes(secret) && !readers.includes(caller))
    .map(([secret]) => secret);
}
