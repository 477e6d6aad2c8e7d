import { childAppOf, kindOf, toolCallOf } from "../../kinds/registry.ts";
import { codeGoesBy, codeHas, writtenScript } from "../../kinds/script/written-script.ts";
import { dataToolOf } from "../../kinds/tool/data-tools.ts";
import { storeToolOf } from "../../kinds/tool/store/store-tools.ts";
import { isShadowed, ownOutputAt, reviewedCopyOf } from "../artifact-references.ts";
import type { Column, ColumnType, DataType } from "../data-type.ts";
import type { AppDefinition } from "../definition.ts";
import { fieldName } from "../field.ts";
import { describeMisfit, fit, isLeftToTheRun, type Misfit } from "../fit.ts";
import { graphOf } from "../graph.ts";
import { didYouMean, nearestName } from "../nearest-name.ts";
import { lineageOf, type Origin, originType, outputsOf, typeReaching } from "../port-types.ts";
import type { Fix } from "../problem.ts";
import { FORM, type Port, parseFrom, type Stage, soleSource, sourcesOf, stageName } from "../stage.ts";
import { mergeFindings } from "./branches.ts";
import { error, type Finding, repeatsIn, warning } from "./finding.ts";

/** `reviews` holds, for each `from` that a review takes, the reviews that take it. */
export function portFindings(
  definition: AppDefinition,
  stage: Stage,
  reviews: ReadonlyMap<string, Stage[]>,
): Finding[] {
  return stage.artifact_inputs.flatMap((port, index) =>
    [
      ...declaredTypeFindings(`The port \`${port.id}\` of ${stageName(stage)}`, port),
      ...sourcesOf(port).flatMap((from) => [
        ...edgeFindings(definition, stage, port, from),
        ...bypassFindings(definition, stage, port, soleSource(port) ? (reviews.get(from) ?? []) : []),
      ]),
      ...mergeFindings(definition, stage, port),
    ].map((finding) => ({ ...finding, at: ["artifact_inputs", index, ...finding.at], port: port.uid })),
  );
}

/** Only where declaring a column also makes it appear. What a tool, another App or an author's code returns stays as it is. */
export function addColumnFix(definition: AppDefinition, origin: Origin, column: Column): Fix | undefined {
  const maker = origin.kind === "artifact" ? origin.stage : undefined;
  if (maker && (toolCallOf(maker) || childAppOf(maker) || writtenScript(definition, maker))) return undefined;
  return origin.kind === "field"
    ? { kind: "add_column", source: origin.field.uid, column }
    : { kind: "add_column", stage: origin.stage.uid, source: origin.artifact.uid, column };
}

/** A table tool's columns are worked out, so they have no declaration to change. */
export function retypeFix(definition: AppDefinition, port: Port, name: string, type: ColumnType): Fix | undefined {
  const { origin } = lineageOf(definition, soleSource(port) ?? []);
  const declared = origin && originType(origin).columns?.find((column) => column.name === name);
  if (!origin || !declared || port.columns?.some((column) => column.name === name)) return undefined;
  const column = { name, type, ...(declared.required === false && { required: false }) };
  if (origin.kind === "field") return { kind: "retype_column", source: origin.field.uid, column };
  if (dataToolOf(origin.stage) || storeToolOf(origin.stage) || childAppOf(origin.stage)) return undefined;
  return { kind: "retype_column", stage: origin.stage.uid, source: origin.artifact.uid, column };
}

function* edgeFindings(definition: AppDefinition, stage: Stage, port: Port, from: string): Iterable<Finding> {
  const { origin } = lineageOf(definition, from);
  const source = typeReaching(definition, port, from);
  const maker = graphOf(definition).byId.get(parseFrom(from).owner);
  // Past a review, a broken trail is that review's problem.
  if (!origin || !source)
    return yield* maker && ownOutputAt(maker, from) ? [] : unknownSource(definition, stage, { ...port, from });
  const taker = stageName(stage);
  if (isShadowed(definition, port)) {
    const message = `The port \`${port.id}\` of ${taker} has the id of a field that it does not carry. Give the port another id.`;
    yield error("port_shadows_field", ["id"], message);
  }
  const giver = origin.kind === "field" ? `the field ${fieldName(origin.field)}` : stageName(origin.stage);
  const misfits = fit(source, port);
  for (const misfit of misfits) {
    const fix = fixFor(definition, misfit, origin, stage, port);
    yield error(
      misfit.kind === "format" ? "format_mismatch" : misfit.kind,
      [],
      describeMisfit(misfit, { taker, giver }) + adviceFor(definition, misfit, origin, stage),
      { fix },
    );
  }
  if (misfits.length === 0 && isLeftToTheRun(source, port)) {
    const what = source.format === "csv" ? "columns" : "schema";
    const message = `What ${taker} needs in \`${port.id}\` is checked only when a run gets there, as ${giver} declares no ${what}.`;
    yield warning("unchecked_edge", [], message);
  }
}

/** Code that was written for one type is never given another by a click. */
function fixFor(definition: AppDefinition, misfit: Misfit, origin: Origin, stage: Stage, port: Port): Fix | undefined {
  const script = writtenScript(definition, stage);
  const ids = { stage: stage.uid, port: port.uid };
  const name = nameIn(misfit);
  const isUnused = script !== undefined && name !== undefined && !codeHas(script, name);
  if (isUnused && "column" in misfit) return { kind: "remove_need", ...ids, column: name };
  if (misfit.kind === "missing_column") return addColumnFix(definition, origin, misfit.column);
  return !script || isUnused ? { kind: "take_source_type", ...ids } : undefined;
}

function nameIn(misfit: Misfit): string | undefined {
  if ("column" in misfit) return misfit.column.name;
  return "property" in misfit ? misfit.property.replaceAll("[]", "").split(".").at(-1) || undefined : undefined;
}

function adviceFor(definition: AppDefinition, misfit: Misfit, origin: Origin, stage: Stage): string {
  const [script, name] = [writtenScript(definition, stage), nameIn(misfit)];
  if (script && name !== undefined && codeHas(script, name))
    return ` Its code uses \`${name}\`: change the code, then what the port needs.`;
  const isFromCode = !script && origin.kind === "artifact" && writtenScript(definition, origin.stage);
  return isFromCode && misfit.kind === "missing_column"
    ? " Have that script return the column, then declare it under Produces."
    : "";
}

function* unknownSource(definition: AppDefinition, stage: Stage, port: Port & { from: string }): Iterable<Finding> {
  const { owner, output } = parseFrom(port.from);
  const graph = graphOf(definition);
  const source = graph.byId.get(owner);
  // A review that takes from itself; the cycle is reported.
  if (source === stage && kindOf(stage).passesPorts) return;
  const offeredBy = (giver: Stage | undefined): string[] =>
    giver ? outputsOf(definition, giver).map(({ id }) => `${giver.id}.${id}`) : [];
  const files = definition.input_schema.filter(({ type }) => type === "file").map(({ id }) => `${FORM}.${id}`);
  const likelyGiver = port.from
    ? (source ?? graph.byId.get(nearestName(owner || port.from, graph.byId.keys()) ?? ""))
    : graph.order.findLast((other) => other !== stage && offeredBy(other).includes(`${other.id}.${port.id}`));
  const mayGive = likelyGiver && likelyGiver !== stage && !graph.downstreamOf(stage).has(likelyGiver);
  const offered = owner === FORM ? files : offeredBy(mayGive ? likelyGiver : undefined);
  const isInCode = codeGoesBy(definition, stage, "artifacts", port.id);
  const nearest =
    nearestName(port.from || `${likelyGiver?.id}.${port.id}`, offered) ??
    (offered.length === 1 && !isInCode ? offered[0] : undefined);
  const ids = { stage: stage.uid, port: port.uid };
  const removal: Fix | undefined = isInCode ? undefined : { kind: "remove_port", ...ids };
  const isMerged = stage.artifact_inputs.some((own) => own.uid === port.uid && soleSource(own) === undefined);
  const mend: Fix | undefined = nearest ? { kind: "rewire", ...ids, from: nearest } : removal;
  const fix: Fix | undefined = isMerged ? { kind: "remove_source", ...ids, from: port.from } : mend;
  if (!port.from) {
    return yield error("unconnected_port", ["from"], `\`${port.id}\` of ${stageName(stage)} is not connected.`, {
      fix,
    });
  }
  const reason = whyUnknown(owner, output, source);
  yield error(
    "unknown_source",
    ["from"],
    `${stageName(stage)} takes \`${port.from}\`, but ${reason}.${didYouMean(nearest)}`,
    { fix },
  );
}

function whyUnknown(owner: string, output: string, source: Stage | undefined): string {
  if (!owner) return "a source is written `stage.artifact`, or `input.field` for a file";
  if (owner === FORM) return `the form has no file field \`${output}\``;
  return source ? `${stageName(source)} does not produce \`${output}\`` : `there is no stage \`${owner}\``;
}

function* bypassFindings(definition: AppDefinition, stage: Stage, port: Port, reviews: Stage[]): Iterable<Finding> {
  const graph = graphOf(definition);
  // A stage that feeds the review cannot wait for it, and two reviews may look at one thing side by side.
  const review = reviews.find((other) => {
    if (other === stage || graph.upstreamOf(other).has(stage)) return false;
    return !kindOf(stage).passesPorts || graph.upstreamOf(stage).has(other);
  });
  const passed = review?.artifact_inputs.find(({ from }) => from === port.from);
  if (!review || !passed) return;
  const from = reviewedCopyOf(definition, stage, `${review.id}.${passed.id}`);
  const message = `${stageName(stage)} bypasses the review ${stageName(review)}: it takes \`${passed.from}\` without the reviewer's changes.`;
  yield warning("bypasses_review", ["from"], message, {
    fix: { kind: "rewire", stage: stage.uid, port: port.uid, from },
  });
}

/** Checks the `columns` and `schema` of an artifact, a port or a file field. `subject` names it in a message. */
export function* declaredTypeFindings(
  subject: string,
  { format, columns = [], schema = {} }: Partial<DataType>,
): Iterable<Finding> {
  if (columns.length > 0 && format && format !== "csv") {
    yield error("needless_columns", ["columns"], `${subject} has columns, so its format must be csv, not ${format}.`);
  }
  if (Object.keys(schema).length > 0 && format && format !== "json") {
    yield error("needless_schema", ["schema"], `${subject} has a schema, so its format must be json, not ${format}.`);
  }
  // A header is matched to its column whatever its case and spacing.
  const repeats = repeatsIn(columns.map(({ name }) => name.trim().toLowerCase()));
  for (const [index, { name }] of columns.entries()) {
    if (!name.trim()) yield error("blank_column", ["columns", index], `${subject} has a column with no name.`);
    else if (repeats.has(index))
      yield error("duplicate_column", ["columns", index], `${subject} has the column \`${name}\` twice.`);
  }
}
