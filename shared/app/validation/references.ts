import { waitOf } from "../../kinds/registry.ts";
import { comparisonsIn, rewriteEmptiness } from "../../language/condition.ts";
import { templateComparisons } from "../../language/template-names.ts";
import { ownOutputAt, portCarrying, reviewedCopyOf, sourceNamedBy } from "../artifact-references.ts";
import type { AppDefinition } from "../definition.ts";
import type { Field } from "../field.ts";
import { graphOf } from "../graph.ts";
import { deriveId, idSchema, RESERVED_IDS } from "../ids.ts";
import { didYouMean, nearestName } from "../nearest-name.ts";
import { lineageOf, sourceType } from "../port-types.ts";
import type { Fix } from "../problem.ts";
import { FORM, parseFrom, type Stage, stageName } from "../stage.ts";
import { findUnknownName, namesInScope, type ScopeName } from "../stage-scope.ts";
import { type ParsedText, textsOf } from "../stage-texts.ts";
import { comparisonFindings, ownFieldFix, typeFor } from "./comparisons.ts";
import { error, type Finding, warning } from "./finding.ts";
import { bareMember, loopFindings } from "./loops.ts";
import { addColumnFix } from "./ports.ts";

interface Use {
  definition: AppDefinition;
  stage: Stage;
  text: ParsedText;
  path: string[];
}

/** Checks that every template and condition of a stage can be read, and that it knows each name in them. */
export function* referenceFindings(definition: AppDefinition, stage: Stage): Iterable<Finding> {
  for (const text of textsOf(stage)) {
    const speltOut = text.references.ok ? [] : speltOutNames(stage, text, definition.input_schema);
    if (speltOut.length > 0) {
      yield* speltOut;
    } else if (!text.references.ok) {
      const reasons = text.references.issues.map(({ message }) => message).join(" ");
      yield error(
        "bad_syntax",
        text.path,
        `The ${text.language === "template" ? "template" : "condition"} in \`${text.key}\` of ${stageName(stage)} cannot be read. ${reasons}`,
      );
    } else if (text.references.value.length > 0 && text.language !== "stored_condition") {
      const names = namesInScope(definition, stage, text.key);
      const paths = new Map(
        text.references.value.filter(({ local }) => !local).map(({ path }) => [JSON.stringify(path), path]),
      );
      for (const path of paths.values()) yield* nameFindings({ definition, stage, text, path }, names);
      const isTemplate = text.language === "template";
      if (isTemplate) yield* loopFindings({ definition, stage, text }, names);
      else yield* eventFindings(definition, stage, text, names);
      if (isTemplate && !text.references.value.some(({ isOperand }) => isOperand)) continue;
      const use = { definition, subject: stageName(stage), owner: { stage: stage.uid }, at: text.path, names };
      yield* comparisonFindings(use, isTemplate ? templateComparisons(text.source) : text.source);
    }
  }
}

function* eventFindings(
  definition: AppDefinition,
  stage: Stage,
  text: ParsedText,
  names: ScopeName[],
): Iterable<Finding> {
  const to = rewriteEmptiness(text.source, (path) => {
    const source = sourceNamedBy(path);
    const [id, ...rest] = source
      ? [portCarrying(definition, stage.artifact_inputs, source.from)?.id, ...source.rest]
      : path;
    const wait = rest.length === 0 && names.find(({ name }) => name === id)?.eventOf;
    return wait ? `stages.${wait}.timed_out` : undefined;
  });
  if (to === text.source) return;
  const message = `${stageName(stage)} tests whether a callback's event is empty. It is empty after a click on the link too, or a call with no body.`;
  yield warning("empty_event", text.path, message, {
    fix: { kind: "ask_timed_out", stage: stage.uid, from: text.source, to },
  });
}

export function* nameFindings(written: Use, names: ScopeName[]): Iterable<Finding> {
  const { definition, stage, text } = written;
  const source = sourceNamedBy(written.path);
  const port = source && portCarrying(definition, stage.artifact_inputs, source.from);
  const id = (source && text.key === "repeat" ? ownOutputAt(stage, source.from) : undefined) ?? port?.id;
  const use = source && id ? { ...written, path: [id, ...source.rest] } : written;
  const unknown = findUnknownName(names, use.path);
  if (unknown)
    return yield bareMember(use, names, written.path) ??
      unwiredSource(use) ??
      misplacedName(use, unknown.index) ??
      unknownName(use, unknown);
  const from = source?.from ?? `${FORM}.${use.path[0]}`;
  const isFile = parseFrom(from).owner === FORM && sourceType(definition, from);
  if (isFile && text.language === "template" && !portCarrying(definition, stage.artifact_inputs, from)) {
    const fix: Fix = { kind: "connect", stage: stage.uid, from: reviewedCopyOf(definition, stage, from) };
    yield warning("unwired_file", text.path, `${opening(use)}, but does not take that file, so it cannot read it.`, {
      fix,
    });
  }
}

function opening({ stage, path }: Use): string {
  return `${stageName(stage)} uses \`${path.join(".")}\``;
}

/** A real artifact, named in full or by its id alone, that no port of the stage carries. */
function unwiredSource(use: Use): Finding | undefined {
  const { definition, stage, text, path } = use;
  const [name] = path;
  const graph = graphOf(definition);
  const isFree = (giver: Stage | undefined): boolean =>
    giver !== stage && !(giver && graph.downstreamOf(stage).has(giver));
  const isTaken = graph.fieldsById.has(name ?? "") || stage.artifact_inputs.some(({ id }) => id === name);
  const maker = isTaken
    ? undefined
    : graph.order.findLast((other) => other.artifact_defs.some(({ id }) => id === name) && isFree(other));
  const from = name === "stages" ? sourceNamedBy(path)?.from : maker && `${maker.id}.${name}`;
  if (!from || !sourceType(definition, from)) return undefined;
  if (!isFree(graph.byId.get(parseFrom(from).owner))) {
    return error("not_upstream", text.path, `${opening(use)}, which does not exist yet when it starts.`);
  }
  const port = portCarrying(definition, stage.artifact_inputs, from);
  const fix: Fix = port
    ? { kind: "replace_name", stage: stage.uid, from: name ?? "", to: port.id }
    : { kind: "connect", stage: stage.uid, from: reviewedCopyOf(definition, stage, from) };
  const reason = port ? `but takes it as \`${port.id}\`` : `but does not take \`${from}\`. Connect it`;
  return error("unwired_artifact", text.path, `${opening(use)}, ${reason}.`, { fix });
}

/** A name that exists, but not here. */
function misplacedName(use: Use, index: number): Finding | undefined {
  const { definition, stage, text, path } = use;
  if (path[0] === "item" && index === 0) {
    const owner = stage.for_each ? undefined : itemsBefore(definition, stage);
    if (owner) {
      const message = `${opening(use)}, but comes after all the items of ${stageName(owner)}.`;
      const fix: Fix = { kind: "set_group", stage: owner.uid, through: stage.uid, name: stageName(stage) };
      return error("no_item", text.path, message, { fix });
    }
    const reason = stage.for_each
      ? "`run_if` is decided once, before there are items"
      : "only a stage with `for_each`, or one that the items go through, has an item";
    return error("no_item", text.path, `${opening(use)}, but ${reason}.`);
  }
  const flow = misplacedFlowName(use, index);
  if (flow) return error("not_in_reach", text.path, `${opening(use)}, ${flow}.`);
  const other = path[0] === "stages" ? graphOf(definition).byId.get(path[1] ?? "") : undefined;
  if (!other || index !== 1) return undefined;
  if (!["failed", "response", "route", "timed_out"].includes(path[2] ?? "")) {
    return error("unknown_name", text.path, `${opening(use)}, which ${stageName(other)} does not produce.`);
  }
  const message = `${opening(use)}, but does not wait for ${stageName(other)}. Connect the two, or add \`${other.id}\` to \`after\`.`;
  return error("not_upstream", text.path, message);
}

/** The nearest stage whose items could go on through this one, and still through all that they do now. */
function itemsBefore(definition: AppDefinition, stage: Stage): Stage | undefined {
  const earlier = [...graphOf(definition).upstreamOf(stage)];
  return earlier.find(({ id, for_each }) => for_each && earlier.some((last) => last.id === (for_each.through ?? id)));
}

function misplacedFlowName({ definition, stage, path: [head = "", id = ""] }: Use, index: number): string | undefined {
  const { byId, fieldsById, upstreamOf } = graphOf(definition);
  if (fieldsById.has(head) || stage.artifact_inputs.some((port) => port.id === head)) return undefined;
  if (index === 0) return head === "round" || head === "previous" ? "but is in no loop" : undefined;
  const other = index === 1 ? byId.get(id) : undefined;
  if (!other) return undefined;
  if (head === "previous") return `but ${stageName(other)} is not in its loop`;
  if (head !== "callbacks") return undefined;
  if (!waitOf(other)?.callback) return `but ${stageName(other)} does not wait for a callback`;
  if (other === stage || upstreamOf(stage).has(other))
    return "but only a stage before that wait can hand out its address";
  return `but ${stageName(other)} has another address for each round or item. Hand it out from within its loop or group`;
}

function unknownName(use: Use, { index, known }: { index: number; known: readonly ScopeName[] }): Finding {
  const { definition, stage, text, path } = use;
  const [name = "", owner] = [path[index], path.slice(0, index)];
  const giver = index === 2 && path[0] === "stages" ? graphOf(definition).byId.get(path[1] ?? "") : undefined;
  const nearest = nearestName(name, [
    ...known.map((member) => member.name),
    ...(giver?.artifact_defs.map(({ id }) => id) ?? []),
  ]);
  const meant = nearest === undefined ? undefined : [...owner, nearest].join(".");
  const fix: Fix | undefined = meant
    ? { kind: "replace_name", stage: stage.uid, from: [...owner, name].join("."), to: meant }
    : declaringFix(use, index, known);
  const lack = owner.join() === "previous" ? "its loop has no stage" : `\`${owner.join(".")}\` has no`;
  const reason = index === 0 ? "which is not a field or one of its ports" : `but ${lack} \`${name}\``;
  return error("unknown_name", text.path, `${opening(use)}, ${reason}.${didYouMean(meant)}`, { fix });
}

/** With no near name, the author probably means a field or a column that is still to be declared. */
function declaringFix(
  { definition, stage, text, path }: Use,
  index: number,
  known: readonly ScopeName[],
): Fix | undefined {
  const name = path[index] ?? "";
  const fieldAt = path[0] === FORM ? 1 : 0;
  const isRange = path.length === fieldAt + 2 && ["from", "to"].includes(path.at(-1) ?? "");
  const isField =
    graphOf(definition).fieldsById.has(path[fieldAt] ?? "") &&
    !stage.artifact_inputs.some(({ id }) => id === path[fieldAt]);
  if (isField) return isRange ? ownFieldFix(definition, stage.uid, path, "daterange") : undefined;
  if (index === fieldAt && (index === path.length - 1 || isRange)) {
    const compared =
      text.language === "condition"
        ? comparisonsIn(text.source).find((each) => each.path.join() === path.join())
        : undefined;
    const type = isRange ? "daterange" : compared && typeFor(compared);
    if (idSchema.safeParse(name).success)
      return RESERVED_IDS.includes(name)
        ? undefined
        : { kind: "add_field", id: name, ...(type && type !== "text" && { type }) };
    const to = idForWords(name, definition.input_schema);
    return to ? { kind: "replace_name", stage: stage.uid, from: path.join("."), to } : undefined;
  }
  const port = stage.artifact_inputs.find(({ id }) => id === (path[0] === "item" ? stage.for_each?.over : path[0]));
  const origin = port && known[0]?.kind === "column" ? lineageOf(definition, port.from).origin : undefined;
  return origin && addColumnFix(definition, origin, { name });
}

/** Several words between braces, unless the first belongs to a template language. */
const SPELT_OUT =
  /(?<![\\{])\{\{ *(?!(?:else|if|each|unless|with) )(\p{L}[\p{L}\p{N}_-]*(?: +[\p{L}\p{N}_-]+)+) *\}\}/gu;

/** The id of the field with this label, or else the one that a new field would get. Empty if the words give none. */
function idForWords(words: string, fields: readonly Field[]): string {
  const labelled = fields.find(({ label }) => label?.trim().toLowerCase() === words.trim().toLowerCase());
  return labelled?.id ?? deriveId(words, [], "");
}

/** `{{How many}}`, as someone writes it who knows the form by its labels. */
function speltOutNames(stage: Stage, text: ParsedText, fields: readonly Field[]): Finding[] {
  if (text.language !== "template") return [];
  const tags = new Map([...text.source.matchAll(SPELT_OUT)].map(([tag, words = ""]) => [tag, words]));
  return [...tags].flatMap(([tag, words]) => {
    const id = idForWords(words, fields);
    if (!id) return [];
    const message = `${stageName(stage)} uses \`${words}\`, but a name between braces has no spaces.`;
    return error("bad_syntax", text.path, message, { fix: { kind: "replace_tag", stage: stage.uid, tag, to: id } });
  });
}
