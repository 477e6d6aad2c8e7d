import { isRecord, type Json, parseJsonText, stringifyJson } from "../../../shared/json.ts";
import { LOST, type Secrets } from "../../platform/config/index.ts";
import type { PolledSetup } from "./sources/index.ts";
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
