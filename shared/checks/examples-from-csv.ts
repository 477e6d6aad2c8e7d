import type { AppDefinition } from "../app/definition.ts";
import { CHECK_KINDS, type Check, type Example, type ExampleInput } from "../app/example.ts";
import { type Field, fieldKindOf, fieldName } from "../app/field.ts";
import { resolveInput } from "../app/form-input.ts";
import { newUid } from "../app/ids.ts";
import { didYouMean, nearestName } from "../app/nearest-name.ts";
import { finalOutputs } from "../app/port-types.ts";
import { checkFindings } from "../app/validation/examples.ts";
import { optionsOf } from "../fields/choice.ts";
import { answerInJsonText } from "../fields/json.ts";
import { LIMITS } from "../limits.ts";
import { ok, type Result, refused } from "../result.ts";
import { isEmptyRow } from "../table/find-header.ts";
import { IssueList, quote, wholeIssue } from "../table/issue-list.ts";
import { splitFile } from "../table/split-file.ts";
import { writeCsvRow } from "../table/stored-csv.ts";

type Meaning =
  { kind: "name" } | { kind: "field"; field: Field } | { kind: "check"; check: Pick<Check, "artifact" | "kind"> };

type Unnamed = Omit<Example, "id">;

const NAME = "example";

/** A header to start from. */
export function blankExamplesCsv(definition: AppDefinition): string {
  const [last] = finalOutputs(definition);
  const checks = last ? ["contains", "rubric"].map((kind) => `${kind}:${last.stage_id}.${last.def_id}`) : [];
  return `${writeCsvRow([NAME, ...definition.input_schema.map(({ id }) => id), ...checks])}\r\n`;
}

/** One example a row. A column is the example's name, a field by id or label, or a check as `kind:stage.artifact`. */
export function examplesFromCsv(definition: AppDefinition, text: string, today: string): Result<Unnamed[]> {
  const split = splitFile(text.replace(/^\uFEFF/, ""), []);
  if (split.brokenQuote !== undefined) return refused(wholeIssue("A quote in the file is never closed."));
  const [header, ...rows] = split.rows.filter((row) => !isEmptyRow(row));
  if (!header || rows.length === 0) return refused(wholeIssue("The file needs a header, and a row for each example."));
  const room = LIMITS.examples - definition.examples.length;
  if (rows.length > room) {
    return refused(wholeIssue(`The file has ${rows.length} rows, and this App has room for ${room} more examples.`));
  }

  const issues = new IssueList();
  const meanings = header.map((heading) => meaningOf(definition, heading.trim()));
  for (const heading of header.filter((_, at) => !meanings[at])) {
    const hint = didYouMean(nearestName(heading, [...definition.input_schema.map(({ id }) => id), ...CHECK_KINDS]));
    issues.add(`The column ${quote(heading)} is neither a field nor a check.${hint}`);
  }
  if (!issues.isEmpty) return refused(...issues.toIssues());

  const examples = rows.map((row, index) => {
    const { example, faults } = readRow(definition, meanings, row, today);
    for (const fault of faults) issues.add(`Row ${index + 1}: ${fault}`);
    return example;
  });
  return issues.isEmpty ? ok(examples) : refused(...issues.toIssues());
}

function meaningOf(definition: AppDefinition, heading: string): Meaning | undefined {
  const lowered = heading.toLowerCase();
  const field = definition.input_schema.find((each) => [each.id, fieldName(each).toLowerCase()].includes(lowered));
  if (field) return { kind: "field", field };
  if (lowered === NAME || lowered === "name") return { kind: "name" };
  const [word, named] = lowered.split(/\s*:\s*/);
  const kind = CHECK_KINDS.find((known) => known === word);
  const [last] = finalOutputs(definition);
  const artifact = named ?? (last && `${last.stage_id}.${last.def_id}`);
  return kind && artifact ? { kind: "check", check: { kind, artifact } } : undefined;
}

function readRow(
  definition: AppDefinition,
  meanings: (Meaning | undefined)[],
  row: string[],
  today: string,
): { example: Unnamed; faults: string[] } {
  const example: Unnamed = { uid: newUid(), name: undefined, input: {}, checks: [] };
  const answers: ExampleInput = {};
  for (const [at, meaning] of meanings.entries()) {
    const cell = row[at]?.trim();
    if (!cell) continue;
    if (meaning?.kind === "name") example.name = cell;
    if (meaning?.kind === "check") example.checks.push({ uid: newUid(), ...meaning.check, value: cell });
    if (meaning?.kind !== "field") continue;
    const { id, type } = meaning.field;
    example.input[id] = answerIn(cell, meaning.field);
    answers[id] = type === "file" ? cell : answerIn(cell, meaning.field);
  }
  example.name = (example.name ?? row.find((cell) => cell.trim())?.slice(0, 60))?.slice(0, LIMITS.exampleName);
  const resolved = resolveInput(definition.input_schema, answers, { today });
  const findings = example.checks.flatMap((check) => [...checkFindings(definition, check)]);
  const faults = [...(resolved.ok ? [] : resolved.issues), ...findings].map(({ message }) => message);
  const isLong = !isEmptyRow(row.slice(meanings.length));
  return { example, faults: isLong ? ["It has more cells than the header. Put quotes around a comma."] : faults };
}

/** A cell that does not read as its field's type stays text, so that the form's own message names it. */
function answerIn(cell: string, field: Field): ExampleInput[string] {
  const optionFor = (text: string): string =>
    optionsOf(field).find(({ label }) => label === text.trim())?.value ?? text.trim();
  if (field.type === "file") return { name: `${field.id}.${field.format === "csv" ? "csv" : "txt"}`, text: cell };
  switch (fieldKindOf(field).holds) {
    case "number":
      return Number.isFinite(Number(cell)) ? Number(cell) : cell;
    case "boolean":
      return /^(true|yes|1|false|no|0)$/i.test(cell) ? /^[ty1]/i.test(cell) : cell;
    case "json":
      return answerInJsonText(cell);
    case "list":
      return cell.split(/[,;]/).map(optionFor);
    case "range": {
      const [from, to] = cell.match(/\d{4}-\d\d-\d\d/g) ?? [];
      return from && to ? { from, to } : cell;
    }
    default:
      return "options" in field ? optionFor(cell) : cell;
  }
}
