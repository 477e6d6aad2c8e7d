import { isRecord, type Json, parseJsonText, sameJson, stringifyJson } from "../../../shared/json.ts";
import { LOST, type Secrets } from "../../platform/config/index.ts";
import { type PolledSetup, sourceOf } from "./sources/index.ts";
import type { TriggerRow } from "./tables.ts";

/** The key of each kind's settings in which a password or an API key can stand. */
export const CREDENTIAL_HOLDER = { feed: "url", poll: "arguments", mail: undefined } as const;

const CREDENTIAL = /auth|key|token|secret|cookie|pass|signature/i;

export const CREDENTIALS_LOST =
  "The key or password in its settings was not restored from the backup. Enter its address or its arguments again.";

/** Settings to store. Where they may hold a credential, that part is encrypted, and the rest of it stays readable. */
export function sealCredentials(
  secrets: Secrets,
  { kind, config }: PolledSetup,
): { config: object; sealed_secret: string | null } {
  const key = CREDENTIAL_HOLDER[kind];
  const whole = key && new Map<string, Json | undefined>(Object.entries(config)).get(key);
  const open = whole && withoutCredentials(whole);
  if (!key || stringifyJson(open) === stringifyJson(whole)) return { config, sealed_secret: null };
  return { config: { ...config, [key]: open }, sealed_secret: secrets.encrypt(stringifyJson({ [key]: whole })) };
}

/** A trigger with all its settings, but for those that a restore has lost. */
export function withCredentials<Trigger extends TriggerRow>(secrets: Secrets, trigger: Trigger): Trigger {
  if (trigger.kind === "webhook" || !trigger.sealed_secret) return trigger;
  return {
    ...trigger,
    config: Object.assign({}, trigger.config, parseJsonText(secrets.decrypt(trigger.sealed_secret))),
  };
}

export function hasLostCredentials({ kind, sealed_secret }: TriggerRow): boolean {
  return kind !== "webhook" && sealed_secret === LOST;
}

/** Stricter than `CREDENTIAL`, since `keyword` or `author` in an address chooses another list. */
const KEY_PARAMETER =
  /(?<=[?&])((?:[\w-]*[_-])?(?:(?:api)?key|(?:access)?token|auth|secret|password|sig(?:nature)?))=([^&#"\\]*)/gi;

/**
 * For settings that differ only by a key in an address: puts the new key into a cursor, which may hold a page's address.
 * Undefined where anything else differs.
 */
export function keyRotation(before: PolledSetup, after: PolledSetup): ((cursor: Json) => Json) | undefined {
  const found = [...stringifyJson(after.config).matchAll(KEY_PARAMETER)];
  const keys = new Map(found.map(([, name, key]) => [name, key]));
  const rotate = (value: unknown): Json =>
    parseJsonText(stringifyJson(value).replace(KEY_PARAMETER, (_, name, key) => `${name}=${keys.get(name) ?? key}`));
  const rotated = Object.assign({}, before, { config: rotate(before.config) });
  return sameJson(sourceOf(rotated).identity(), sourceOf(after).identity()) ? rotate : undefined;
}

function withoutCredentials(value: Json): Json {
  if (typeof value === "string") {
    const url = /^https?:/i.test(value) ? URL.parse(value) : null;
    return url && (url.username || url.password || url.search) ? url.origin + url.pathname : value;
  }
  if (Array.isArray(value)) return value.map(withoutCredentials);
  if (!isRecord(value)) return value;
  const open = Object.entries<Json>(value).filter(([name]) => name !== "headers" && !CREDENTIAL.test(name));
  return Object.fromEntries(open.map(([name, member]) => [name, withoutCredentials(member)]));
}
