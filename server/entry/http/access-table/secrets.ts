import type { Caller } from "./access.ts";
import type { Scene } from "./scene.ts";

export const PRIVATE_APP = "Unshared plan";
export const OWNERS_DATA = "owners-own-data";
export const COLLEAGUES_DATA = "colleagues-own-data";
const AUTOMATION_NAME = "owners-own-automation";
export const SAVED_KEY = "a-saved-key";

/** For a personal schedule or trigger. In a private App, its name is as secret as its owner's data. */
export function automationName({ visibility }: Scene): string {
  return visibility === "private" ? OWNERS_DATA : AUTOMATION_NAME;
}

/** Words that the fixtures plant, with the only callers whose replies may ever hold them. */
const READERS: Record<string, Caller[]> = {
  [PRIVATE_APP]: ["owner", "editor"],
  [OWNERS_DATA]: ["owner"],
  [AUTOMATION_NAME]: ["owner"],
  [COLLEAGUES_DATA]: [],
  [SAVED_KEY]: [],
};

/** Admins alone can call these, which name the automations of the Apps that they can see. */
const NAMING_AUTOMATIONS = ["team.holdings", "team.auditLog"];

export function leaksIn(reply: string, caller: Caller, operation: string): string[] {
  return Object.entries(READERS)
    .filter(([secret, readers]) => reply.includes(secret) && !readers.includes(caller))
    .map(([secret]) => secret)
    .filter((secret) => secret !== AUTOMATION_NAME || !NAMING_AUTOMATIONS.includes(operation));
}
