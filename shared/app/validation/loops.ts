import { kindOf } from "../../kinds/registry.ts";
import { referencesIn } from "../../language/condition.ts";
import { type Block, listPathOf } from "../../language/parse-template.ts";
import type { Reference } from "../../language/syntax.ts";
import { tagsOf, writeItemPath } from "../../language/template-names.ts";
import { portCarrying, sourceNamedBy } from "../artifact-references.ts";
import type { AppDefinition } from "../definition.ts";
import { didYouMean, nearestName } from "../nearest-name.ts";
import { lineageOf, portType } from "../port-types.ts";
import type { Fix } from "../problem.ts";
import { type Stage, stageName } from "../stage.ts";
import { findUnknownName, nameAt, type ScopeName } from "../stage-scope.ts";
import type { ParsedText } from "../stage-texts.ts";
import { error, type Finding } from "./finding.ts";
import { addColumnFix } from "./ports.ts";

interface Template {
  definition: AppDefinition;
  stage: Stage;
  text: ParsedText;
}

/** Checks that each `{{#each}}` of a template goes over a list, and that its items have what is named of them. */
export function* loopFindings(template: Template, names: readonly ScopeName[]): Iterable<Finding> {
  if (!template.text.source.includes("each")) return;
  const findings = tagsOf(template.text.source).flatMap(({ part }) => [
    part.kind === "each" ? notAList(template, names, part) : undefined,
    ...referencesIn(part.expression).map((reference) => unknownMember(template, names, reference)),
  ]);
  yield* new Map(findings.flatMap((finding) => (finding ? [[finding.message, finding] as const] : []))).values();
}

/** Other template languages let `{{email}}` stand for `{{this.email}}`. */
export function bareMember(template: Template, names: readonly ScopeName[], path: string[]): Finding | undefined {
  const { stage, text } = template;
  for (const { part, loops } of text.language === "template" ? tagsOf(text.source) : []) {
    if (!referencesIn(part.expression).some((named) => named.path.join() === path.join())) continue;
    const owner = loops.findLast((loop) => {
      const list = listPathOf(loop);
      return list && nameAt(names, throughPort(template, [...list, "0", ...path]));
    });
    const item = owner && (owner.alias?.path[0] ?? (owner === loops.at(-1) && "this"));
    if (!item) continue;
    const to = writeItemPath([item, ...path]);
    const isWholeTag = part.kind === "value" && part.expression.kind === "name";
    const fix: Fix | undefined = isWholeTag ? { kind: "replace_tag", stage: stage.uid, tag: part.tag, to } : undefined;
    const message = `${stageName(stage)} uses \`${path.join(".")}\`, which is not a field or one of its ports.`;
    return error("unknown_name", text.path, message + didYouMean(to), { fix });
  }
  return undefined;
}

/** `stages.find.leads` is the port that carries it. */
export function throughPort({ definition, stage }: Omit<Template, "text">, path: string[]): string[] {
  const source = sourceNamedBy(path);
  const port = source && portCarrying(definition, stage.artifact_inputs, source.from);
  return port ? [port.id, ...source.rest] : path;
}

function notAList(template: Template, names: readonly ScopeName[], loop: Block): Finding | undefined {
  const path = listPathOf(loop);
  const list = path && nameAt(names, throughPort(template, path));
  // A file field that no port carries has a problem of its own.
  if (!list || list.element || list.open || (list.kind === "field" && list.type === "file")) return undefined;
  const isText = ["text", "textarea", "string", "markdown"].includes(list.type);
  const advice = isText ? ' To go over the parts of a text, write {{#each split(text, ",")}}.' : "";
  const message = `${stageName(template.stage)} has ${loop.tag}, but that is not a table or a list.${advice}`;
  return error("not_a_list", template.text.path, message);
}

function unknownMember(template: Template, names: readonly ScopeName[], reference: Reference): Finding | undefined {
  const { definition, stage, text } = template;
  const { written = [] } = reference.local ?? {};
  if (written.length < 2 || reference.path.length === 0) return undefined;
  const path = throughPort(template, reference.path);
  const opening = `${stageName(stage)} uses \`${written.join(".")}\``;
  const port = stage.artifact_inputs.find(({ id }) => id === path[0]);
  const isOfFiles = port && portType(definition, port)?.multiple && port.id !== stage.for_each?.over;
  if (isOfFiles && !kindOf(stage).readsFiles) {
    return error("unknown_name", text.path, `${opening}, but here \`${written[0]}\` is only a file's name.`);
  }

  const unknown = findUnknownName(names, path);
  // Counted in what is written. A fault before that is the list's own.
  const at = unknown ? unknown.index - (path.length - written.length) : 0;
  if (!unknown || at < 1) return undefined;
  const [owner, name = ""] = [written.slice(0, at), written[at]];
  const known = unknown.known.map((member) => member.name);
  const nearest = nearestName(name, known);
  const meant = nearest && [...owner, nearest].join(".");
  const before = reference.path.slice(0, at - written.length).join(".");
  const origin = port && unknown.known[0]?.kind === "column" ? lineageOf(definition, port.from).origin : undefined;
  const fix: Fix | undefined = nearest
    ? { kind: "replace_name", stage: stage.uid, from: `${before}.${name}`, to: `${before}.${nearest}`, written: meant }
    : origin && addColumnFix(definition, origin, { name });
  const hint = didYouMean(meant);
  return error("unknown_name", text.path, `${opening}, but \`${owner.join(".")}\` has no \`${name}\`.${hint}`, { fix });
}
