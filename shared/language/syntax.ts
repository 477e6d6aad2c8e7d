import { ok, type Result, refused } from "../result.ts";

/** A name in a template or a condition, such as `item.email`, with where it stands in the text. */
export interface Reference {
  path: string[];
  start: number;
  end: number;
  /** In a template: it stands in a call, a sum or a comparison. */
  isOperand?: boolean;
  /**
   * It is of a loop's item or position: which loop, from the outermost, and its own words, such as `this.email`. Its
   * `path` leads there through the list's first element, and is empty where the list has no name.
   */
  local?: { depth: number; written: string[] };
}

/** Gives the path to write in place of this one, or nothing to leave it as typed. */
export type PathRewrite = (path: string[]) => string[] | undefined;

/** Changes only the rewritten names: every other character stays as its author typed it. */
export function replaceReferences(
  source: string,
  references: readonly Reference[],
  rewrite: PathRewrite,
  write: (path: string[]) => string,
): string {
  return references.reduceRight((text, { path, start, end }) => {
    const next = rewrite(path);
    return next ? text.slice(0, start) + write(next) + text.slice(end) : text;
  }, source);
}

/** Text that the library reads but the language does not allow. Its message is for the author. */
export class SyntaxProblem extends Error {}

/** Runs a parser. The libraries' own messages speak of tokens, so `unreadable` stands in for them. */
export function attemptParse<T>(parse: () => T, unreadable: string): Result<T> {
  try {
    return ok(parse());
  } catch (error) {
    return refused({ path: "", message: error instanceof SyntaxProblem ? error.message : unreadable });
  }
}

/** A run only meets text that validation has passed, so a failure here is a fault in the caller. */
export function parsed<T>(result: Result<T>): T {
  if (result.ok) return result.value;
  throw new SyntaxProblem(result.issues.map((issue) => issue.message).join(" "));
}
