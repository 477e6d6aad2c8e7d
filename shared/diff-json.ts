import { isRecord, own, sameJson } from "./json.ts";
import { formatPath } from "./result.ts";

/** A side that lacks the key is `undefined`. */
export interface KeyChange {
  path: string;
  before: unknown;
  after: unknown;
}

/** The deepest keys and indexes at which two values differ. The order of keys is no difference. */
export function diffJson(before: unknown, after: unknown, at: (string | number)[] = []): KeyChange[] {
  if (sameJson(before, after)) return [];
  if (Array.isArray(before) && Array.isArray(after)) {
    const longer = before.length > after.length ? before : after;
    return longer.flatMap((_, index) => diffJson(before[index], after[index], [...at, index]));
  }
  if (!isRecord(before) || !isRecord(after)) return [{ path: formatPath(at), before, after }];
  const keys = new Set([...Object.keys(after), ...Object.keys(before)]);
  return [...keys].flatMap((key) => diffJson(own(before, key), own(after, key), [...at, key]));
}
