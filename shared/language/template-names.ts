// What a template names and compares, and how those follow a rename.
import { ok, type Result } from "../result.ts";
import {
  type Comparison,
  callsClock,
  comparisonsWithin,
  namesComparedWithin,
  referencesIn,
  replaceCompared,
  type ValueRewrite,
} from "./condition.ts";
import type { Condition } from "./parse-condition.ts";
import { ALIAS_NAME, type Block, isCalled, parseTemplate, readableParts, type TemplatePart } from "./parse-template.ts";
import type { PathRewrite, Reference } from "./syntax.ts";

/** A tag, and the loops around it from the outermost. */
interface Place {
  part: Exclude<TemplatePart, { kind: "text" }>;
  loops: Block[];
}

function placesIn(parts: TemplatePart[], loops: Block[] = []): Place[] {
  return parts.flatMap((part) => {
    if (part.kind === "text") return [];
    if (part.kind === "value") return { part, loops };
    const inner = part.kind === "each" ? [...loops, part] : loops;
    return [{ part, loops }, ...placesIn(part.body, inner), ...placesIn(part.otherwise, loops)];
  });
}

/** None in a template that does not parse. */
export function tagsOf(source: string): Place[] {
  return placesIn(readableParts(source));
}

function expressionsOf(source: string): Condition[] {
  return tagsOf(source).map(({ part }) => part.expression);
}

function byStart(a: { start: number }, b: { start: number }): number {
  return a.start - b.start;
}

/**
 * In the order written, from both arms of every block. Within `{{#each leads}}`, `this.email` has the path
 * `leads.0.email`, so that whoever checks or renames a path need not know of loops.
 */
export function templateReferences(source: string): Result<Reference[]> {
  if (!source.includes("{{")) return ok([]);
  const parts = parseTemplate(source);
  if (!parts.ok) return parts;
  const references = placesIn(parts.value).flatMap(({ part }) => referencesIn(part.expression));
  return ok(references.filter(({ path }) => path.length > 0).sort(byStart));
}

export function templateComparisons(source: string): Comparison[] {
  return expressionsOf(source).flatMap(comparisonsWithin).sort(byStart);
}

export function rewriteTemplateComparisons(source: string, rewrite: ValueRewrite): string {
  return replaceCompared(source, templateComparisons(source), rewrite);
}

/** As `namesCompared` has it. */
export function namesComparedInTemplate(source: string): string[][] {
  return expressionsOf(source).flatMap(namesComparedWithin);
}

export function templateReadsClock(source: string): boolean {
  return expressionsOf(source).some(callsClock);
}

/** A template that does not parse is returned as it is. */
export function rewriteTemplate(source: string, rewrite: PathRewrite): string {
  const uses = tagsOf(source).flatMap(({ part, loops }) =>
    referencesIn(part.expression).map((reference) => {
      const next = reference.path.length > 0 ? rewrite(reference.path) : undefined;
      return { reference, loops, next };
    }),
  );
  // An item gives way to what is renamed to its name, which it would otherwise hide.
  const heads = uses.flatMap(({ next }) => next?.[0] ?? []);
  const aliases = new Map<Block | undefined, string>();
  for (const { reference, loops, next } of uses) {
    const [head] = next && !reference.local ? next : [];
    for (const loop of head ? loops.filter(isCalled(head)) : []) {
      let alias = `each_${head}`;
      while (source.includes(alias) || heads.includes(alias)) alias += "_";
      aliases.set(loop, alias);
    }
  }

  const edits = [...aliases].flatMap(([loop, text]) => (loop?.alias ? { ...loop.alias, text } : []));
  for (const { reference, loops, next } of uses) {
    const { local, isOperand } = reference;
    const path = local ? withinItem(local.written, next, loops[local.depth], aliases) : next;
    if (path) edits.push({ ...reference, text: local ? writeItemPath(path, isOperand) : writePath(path, isOperand) });
  }
  return edits
    .sort(byStart)
    .reduceRight((all, { start, end, text }) => all.slice(0, start) + text + all.slice(end), source);
}

/** Of a path through a loop's item, only what follows the item is written. Nothing where that stays as it is. */
function withinItem(
  written: string[],
  next: string[] | undefined,
  loop: Block | undefined,
  aliases: ReadonlyMap<Block | undefined, string>,
): string[] | undefined {
  const [head = "", ...members] = written;
  const alias = loop && isCalled(head)(loop) ? aliases.get(loop) : undefined;
  const path = [alias ?? head, ...(next?.slice(next.length - members.length) ?? members)];
  return path.every((name, at) => name === written[at]) ? undefined : path;
}

/** A path as it is written between braces: `item.[Order No]`. */
export function writeTemplatePath(path: readonly string[]): string {
  return path.map((name) => (ALIAS_NAME.test(name) ? name : `[${name.replace(/[\\\]]/g, "\\$&")}]`)).join(".");
}

/** `this.[Order No]`. In a call or a sum, a name's brackets cannot hold a bracket. */
export function writeItemPath([head = "", ...members]: readonly string[], isOperand = false): string {
  const step = (name: string): string =>
    isOperand && /[\\\]]/.test(name) ? `[${JSON.stringify(name)}]` : `.${writeTemplatePath([name])}`;
  return head + members.map(step).join("");
}

function writePath(path: string[], isOperand = false): string {
  return isOperand ? writeItemPath(path, true) : writeTemplatePath(path);
}
