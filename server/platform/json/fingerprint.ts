import { createHash } from "node:crypto";
import { isRecord, stringifyJson } from "../../../shared/json.ts";

/** The same for equal values, in whatever order their keys were written. */
export function fingerprint(value: unknown): string {
  const text = stringifyJson(value, (_key, member: unknown) =>
    isRecord(member) ? Object.fromEntries(Object.entries(member).toSorted(([a], [b]) => (a < b ? -1 : 1))) : member,
  );
  return createHash("sha256").update(text).digest("hex").slice(0, 40);
}
