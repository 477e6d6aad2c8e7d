import { isRecord, type Json } from "../json.ts";
import { ok, type Result } from "../result.ts";
import { parseTemplate, type TemplatePart } from "./parse-template.ts";
import { type PathRewrite, parsed, type Reference, replaceReferences } from "./syntax.ts";
import type { Scope } from "./values.ts";
import { isTruthy, lookUp, valueAsText } from "./values.ts";

interface RenderOptions {
  /** Applied to each inserted value, unless that value is the whole text. */
  encode?: (text: string) => string;
}

/** Throws on a template that `templateReferences` refuses. A name with no value is written as nothing. */
export function renderTemplate(source: string, scope: Scope, options: RenderOptions = {}): string {
  return renderParts(parsed(parseTemplate(source)), scope, options);
}

/** A template, parsed once for many rows. */
export function compileTemplate(source: string): (scope: Scope) => string {
  const parts = parsed(parseTemplate(source));
  return (scope) => renderParts(parts, scope, {});
}

/**
 * Renders every string in a tool's `arguments` or a child App's `input`. A string that is one reference keeps the
 * value's type, and its key is left out when there is no value.
 */
export function renderValue(json: Json, scope: Scope): unknown {
  if (typeof json === "string") return renderTyped(json, scope);
  if (Array.isArray(json)) return json.map((element) => renderValue(element, scope) ?? null);
  if (!isRecord(json)) return json;
  const entries = Object.entries(json).map(([key, value]) => [key, renderValue(value, scope)] as const);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** In the order written, from both arms of every `#if`. */
export function templateReferences(source: string): Result<Reference[]> {
  if (!source.includes("{{")) return ok([]);
  const parts = parseTemplate(source);
  return parts.ok ? ok(parts.value.flatMap(referencesIn)) : parts;
}

/** The path of a template that is one reference and nothing else. */
export function soleReference(source: string): string[] | undefined {
  const parts = parseTemplate(source);
  return parts.ok ? solePath(parts.value) : undefined;
}

/** A template that does not parse is returned as it is. */
export function rewriteTemplate(source: string, rewrite: PathRewrite): string {
  const references = templateReferences(source);
  return references.ok ? replaceReferences(source, references.value, rewrite, writeTemplatePath) : source;
}

const NEEDS_NO_BRACKETS = /^(?!(?:this|else|true|false|null|undefined)$)[\p{L}_][\p{L}\p{N}_]*$/u;

/** A path as it is written between braces: `item.[Order No]`. */
export function writeTemplatePath(path: readonly string[]): string {
  return path.map((name) => (NEEDS_NO_BRACKETS.test(name) ? name : `[${name.replace(/[\\\]]/g, "\\$&")}]`)).join(".");
}

function renderTyped(source: string, scope: Scope): unknown {
  const parts = parsed(parseTemplate(source));
  const path = solePath(parts);
  return path ? lookUp(scope, path) : renderParts(parts, scope, {});
}

function solePath([first, ...rest]: TemplatePart[]): string[] | undefined {
  return first?.kind === "value" && rest.length === 0 ? first.reference.path : undefined;
}

function renderParts(parts: TemplatePart[], scope: Scope, { encode }: RenderOptions): string {
  const shown = withoutFalseBlocks(parts, scope);
  return shown
    .map((part) => {
      if (part.kind === "text") return part.text;
      const text = textAt(part.reference.path, scope);
      return encode && shown.length > 1 ? encode(text) : text;
    })
    .join("");
}

function withoutFalseBlocks(parts: TemplatePart[], scope: Scope): Exclude<TemplatePart, { kind: "if" }>[] {
  return parts.flatMap((part) => {
    if (part.kind !== "if") return [part];
    return withoutFalseBlocks(isTruthy(lookUp(scope, part.reference.path)) ? part.whenTrue : part.whenFalse, scope);
  });
}

function textAt(path: string[], scope: Scope): string {
  const [name, ...rest] = path;
  const ownText = name !== undefined && rest.length === 0 ? scope.textOf?.(name) : undefined;
  return ownText ?? valueAsText(lookUp(scope, path));
}

function referencesIn(part: TemplatePart): Reference[] {
  if (part.kind === "text") return [];
  if (part.kind === "value") return [part.reference];
  return [part.reference, ...[...part.whenTrue, ...part.whenFalse].flatMap(referencesIn)];
}

/** `encodeURIComponent` throws on half a surrogate pair. */
export function percentEncode(text: string): string {
  return encodeURIComponent(text.replace(/\p{Surrogate}/gu, "\ufffd"));
}
