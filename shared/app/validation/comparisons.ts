import { type Comparison, comparisonsIn, writeConditionPath } from "../../language/condition.ts";
import { OPERATORS, OperandFault } from "../../language/operators.ts";
import { isEmpty, valueAsText } from "../../language/values.ts";
import { readCell, STANDARD } from "../../table/cell-value.ts";
import { quote } from "../../table/issue-list.ts";
import type { AppDefinition } from "../definition.ts";
import { type Field, type FieldType, fieldKindOf } from "../field.ts";
import { graphOf } from "../graph.ts";
import { deriveId } from "../ids.ts";
import { nearestName } from "../nearest-name.ts";
import type { Fix } from "../problem.ts";
import { FORM } from "../stage.ts";
import { nameAt, type ScopeName } from "../stage-scope.ts";
import { error, type Finding, type Segments } from "./finding.ts";

interface Use {
  definition: AppDefinition;
  /** What a message calls the condition's owner. */
  subject: string;
  /** By uid. A check has neither. */
  owner: { stage?: string; field?: string };
  at: Segments;
  names: readonly ScopeName[];
}

/** A comparison that comes out the same whatever the answer would skip a stage, or lose rows, with no word. */
export function* comparisonFindings(use: Use, tested: string | Comparison[]): Iterable<Finding> {
  const seen = new Set<string>();
  for (const comparison of typeof tested === "string" ? comparisonsIn(tested) : tested) {
    const name = nameAt(use.names, comparison.path);
    const finding = name && !isEmpty(comparison.value) ? misfit(use, comparison, name) : undefined;
    if (finding && !seen.has(finding.message)) yield finding;
    if (finding) seen.add(finding.message);
  }
}

function misfit(use: Use, comparison: Comparison, name: ScopeName): Finding | undefined {
  const { definition, subject, owner, at } = use;
  const { path, operator, value } = comparison;
  const field = name.kind === "field" ? graphOf(definition).fieldsById.get(name.name) : undefined;
  const written = typeof value === "string" ? quote(value) : valueAsText(value);
  const opening = `${subject} compares \`${writeConditionPath(path)}\` with ${written}`;
  if (field && !suits(field, comparison)) {
    const fix = owner.stage ? ownFieldFix(definition, owner.stage, path, typeFor(comparison)) : undefined;
    return error("comparison_type", at, `${opening}, but that field is ${fieldKindOf(field).noun}.`, { fix });
  }
  const listed = operator === "includes" ? name.element?.options : undefined;
  const options = listed ?? name.options;
  if (!options?.length || value === false) return undefined;
  const isOrder = !["==", "!=", "includes"].includes(operator);
  const fits = (option: string): boolean => {
    const outcome = attempt(listed || operator === "!=" ? "==" : operator, option, value);
    return isOrder ? outcome !== undefined : outcome === true;
  };
  if (options.some(fits)) return undefined;
  const nearest = typeof value === "string" ? nearestName(value, options) : undefined;
  const fix = optionFix(use, comparison, field, nearest);
  const hint = nearest === undefined ? "" : ` Did you mean ${quote(nearest)}?`;
  return error("unknown_option", at, `${opening}, which is not one of its options.${hint}`, { fix });
}

function optionFix(
  { definition, owner }: Use,
  comparison: Comparison,
  field: Field | undefined,
  nearest: string | undefined,
): Fix | undefined {
  const { path, value } = comparison;
  if (typeof value !== "string") {
    return field && owner.stage ? ownFieldFix(definition, owner.stage, path, typeFor(comparison)) : undefined;
  }
  if (nearest !== undefined && (owner.stage || owner.field))
    return { kind: "replace_value", ...owner, path, from: value, to: nearest };
  return field && "options" in field ? { kind: "add_option", field: field.uid, value } : undefined;
}

/** Gives a stage a field of its own, in the place of the one at `path`, which is of another type. */
export function ownFieldFix(definition: AppDefinition, stage: string, path: readonly string[], type: FieldType): Fix {
  const name = path[path[0] === FORM ? 1 : 0] ?? "";
  const taken = [...definition.input_schema, ...definition.stages.flatMap((each) => each.artifact_inputs)];
  return {
    kind: "add_field",
    id: deriveId(
      name,
      taken.map(({ id }) => id),
    ),
    type,
    replaces: { stage, id: name },
  };
}

/** The type of field that a comparison expects. */
export function typeFor({ operator, value }: Comparison): FieldType {
  if (typeof value === "boolean") return "boolean";
  if (typeof value === "number") return "number";
  return operator !== "includes" && isDate(value) ? "date" : "text";
}

function suits(field: Field, { operator, value }: Comparison): boolean {
  const isSearch = operator === "includes";
  switch (fieldKindOf(field).holds) {
    case "text":
      return isSearch ? typeof value === "string" : typeof value !== "boolean";
    case "number":
      return !isSearch && attempt("-", 0, value) !== undefined;
    case "boolean":
      return !isSearch && typeof value === "boolean";
    case "date":
      return isSearch
        ? typeof value === "string"
        : isDate(value) || (typeof value === "string" && /^\d{4}(-\d\d)?$/.test(value));
    case "list":
      return isSearch;
    case "range":
      return false;
    case "json":
    case "file":
      return true;
  }
}

function isDate(value: unknown): boolean {
  return typeof value === "string" && readCell(value.trim(), STANDARD)?.kind === "date";
}

/** Nothing where a run would stop, as the two cannot be compared. */
function attempt(operator: keyof typeof OPERATORS, left: unknown, right: unknown): unknown {
  try {
    return OPERATORS[operator]({ value: left, path: [] }, { value: right });
  } catch (fault) {
    if (fault instanceof OperandFault) return undefined;
    throw fault;
  }
}
