/** One thing wrong with some input. `path` reads like `stages[1].goal`, and is empty for the whole input. */
export interface Issue {
  path: string;
  message: string;
}

export type Result<T, I = Issue> = { ok: true; value: T } | { ok: false; issues: I[] };

export function ok<T>(value: T): Result<T, never> {
  return { ok: true, value };
}

export function refused<I = Issue>(...issues: I[]): Result<never, I> {
  return { ok: false, issues };
}

export function formatPath(segments: readonly PropertyKey[]): string {
  return segments
    .map((segment, index) => (typeof segment === "number" ? `[${segment}]` : `${index ? "." : ""}${String(segment)}`))
    .join("");
}

export function describeIssue({ path, message }: Issue): string {
  return path ? `${path}: ${message}` : message;
}

export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
