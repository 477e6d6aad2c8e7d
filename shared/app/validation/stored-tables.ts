import { isRecord, type Json, type JsonObject, sameJson } from "../../json.ts";
import { kindOf, toolCallOf } from "../../kinds/registry.ts";
import { asGiven, columnFor, type GivenColumn, namedBy, rowIn } from "../../kinds/tool/store/given-rows.ts";
import {
  type Mapping,
  mappingSchema,
  STORE,
  type StoreTool,
  sortSchema,
  storeArguments,
  storeToolOf,
} from "../../kinds/tool/store/store-tools.ts";
import {
  conditionFault,
  meaningsIn,
  parseStoredCondition,
  STORED_ROW,
} from "../../kinds/tool/store/stored-condition.ts";
import { writeConditionPath } from "../../language/condition.ts";
import { isSoleValue, templateReferences } from "../../language/template.ts";
import { spellStoredCell } from "../../stored-tables/stored-cell.ts";
import type { Capabilities, TableDescription } from "../capabilities.ts";
import type { Column } from "../data-type.ts";
import type { AppDefinition } from "../definition.ts";
import { didYouMean, nearestName } from "../nearest-name.ts";
import type { Fix } from "../problem.ts";
import { tablesReachedBy } from "../reach.ts";
import { type Stage, type StageOf, stageName } from "../stage.ts";
import { namesInScope } from "../stage-scope.ts";
import { skillIdsOf } from "../stage-skills.ts";
import { textsOf } from "../stage-texts.ts";
import { gapFindings } from "../uses.ts";
import { error, type Finding, type Segments, warning } from "./finding.ts";
import { retypeFix } from "./ports.ts";
import { nameFindings } from "./references.ts";

interface Subject {
  definition: AppDefinition;
  stage: StageOf<"tool">;
  name: string;
  /** Absent where it is not known, which leaves its columns to the run. */
  table: TableDescription | undefined;
}

/** The stage does not suit the table as that is now. It may have when it was saved. */
const MISFIT = "table_misfit";

export function* storedTableFindings(
  definition: AppDefinition,
  stage: Stage,
  { tables, gaps }: Pick<Capabilities, "tables" | "gaps"> = {},
): Iterable<Finding> {
  if (gaps) yield* gapFindings(definition, stage, gaps);
  const name = stageName(stage);
  const [call, tool] = [toolCallOf(stage), storeToolOf(stage)];
  const reached = tablesReachedBy(definition, stage);
  for (const { id, writes } of tables ? reached : []) {
    const at = call ? ["arguments", "table"] : ["tables"];
    const table = tables?.find((each) => each.id === id);
    const gone = `${name} uses a table that is not here: it was deleted, is on another server, or is not shared with you. Choose a table.`;
    if (!table) yield warning("unknown_table", at, gone);
    else if (writes && call && !table.can.write) {
      const message = `${name} writes to ${table.name}, whose rows you may not change. Its owner can change that under Share, on the table’s page.`;
      yield warning("not_shared_with_you", at, message);
    }
  }
  if (call && tool) {
    const table = tables?.find(({ id }) => id === call.arguments.table);
    return yield* callFindings({ definition, stage: call, name, table }, tool);
  }
  if (call || !kindOf(stage).usesTools) return;
  const hasSkill = skillIdsOf(definition, stage).includes(STORE);
  if (!hasSkill && "tables" in stage && stage.tables?.length) {
    const fix: Fix = { kind: "add_skill", stage: stage.uid, skill: STORE };
    yield error("missing_skill", ["tables"], `${name} needs the skill \`${STORE}\` to use its tables.`, { fix });
  } else if (stage.skills?.includes(STORE) && reached.length === 0 && stage.tools?.length !== 0) {
    yield warning("no_table", ["tables"], `${name} has the skill \`${STORE}\`, but no table to use it on. Add one.`);
  }
}

function* callFindings(subject: Subject, tool: StoreTool): Iterable<Finding> {
  const { stage, name, table } = subject;
  const { table: id, condition } = storeArguments(stage);
  for (const key of Object.keys(stage.arguments).filter((each) => !tool.arguments.includes(each))) {
    const message = `\`${tool.name}\` takes no argument \`${key}\`.${didYouMean(nearestName(key, tool.arguments))}`;
    yield error("unknown_argument", ["arguments", key], message, {
      fix: setting(stage, key, undefined, `Remove ${key}`),
    });
  }
  if (!id.trim() || id.includes("{{")) {
    const why = id.trim() ? " It cannot be a template, or an answer could reach any table." : "";
    return yield error("missing_argument", ["arguments", "table"], `Choose the table that ${name} uses.${why}`);
  }
  yield* shapeFindings(subject);
  if (tool.name === "store_upsert") yield* rowsFindings(subject);
  else if (condition.trim()) yield* conditionFindings(subject, condition);
  else if (tool.writes)
    yield error("missing_argument", ["arguments", "condition"], `${name} needs a condition for the rows to delete.`);
  if (table && !tool.writes) yield* sortFindings(subject, table);
  yield* resultFindings(subject, tool);
}

function setting(stage: StageOf<"tool">, key: string, value: Json | undefined, label: string): Fix {
  return { kind: "set_argument", stage: stage.uid, key, value, label };
}

function* shapeFindings({ stage, name }: Subject): Iterable<Finding> {
  const { condition = "", sort = [], limit = "", columns = [] } = stage.arguments;
  const isCount = limit === "" || String(limit).includes("{{") || /^[1-9]\d*$/.test(String(limit));
  const shapes: [key: string, fits: boolean, wanted: string][] = [
    ["condition", typeof condition === "string", 'a text such as status == "open"'],
    ["sort", sortSchema.safeParse(sort).success, "a list of { column, descending }"],
    ["limit", typeof limit !== "object" && isCount, "a whole number from 1, or a template such as {{top}}"],
    ["columns", mappingSchema.safeParse(columns).success, "a list of { column, as }"],
  ];
  for (const [key, , wanted] of shapes.filter(([, fits]) => !fits))
    yield error("bad_argument", ["arguments", key], `The argument \`${key}\` of ${name} must be ${wanted}.`);
}

function lacking({ name }: Subject, table: TableDescription, column: string): { message: string; meant?: string } {
  const meant = nearestName(
    column,
    table.columns.map((each) => each.name),
  );
  return {
    message: `${name} uses the column \`${column}\`, which ${table.name} does not have.${didYouMean(meant)}`,
    meant,
  };
}

function* conditionFindings(subject: Subject, source: string): Iterable<Finding> {
  const { definition, stage, name, table } = subject;
  const text = textsOf(stage).find(({ language }) => language === "stored_condition");
  const read = parseStoredCondition(source);
  if (!read.ok || !text?.references.ok) return;
  const scope = namesInScope(definition, stage, "arguments");
  const isValue = (head: string): boolean => scope.some((each) => each.name === head);
  const isColumn = (head: string): boolean => table?.columns.some((each) => each.name === head) ?? false;
  const meaningOf = meaningsIn(read.value, { isColumn, isValue });
  const findings: Finding[] = [];
  for (const { template } of read.value.slots.values()) {
    const inner = templateReferences(template);
    for (const { path, local } of inner.ok ? inner.value : [])
      if (!local) findings.push(...nameFindings({ definition, stage, text, path }, scope));
  }
  for (const { path, start, end } of table ? read.value.names : []) {
    const meaning = meaningOf(path);
    const column = meaning.kind === "column" ? meaning.name : meaning.kind === "unknown" ? path[0] : undefined;
    if (meaning.kind === "value") findings.push(...nameFindings({ definition, stage, text, path }, scope));
    if (!table || column === undefined || isColumn(column)) continue;
    const { message, meant } = lacking(subject, table, column);
    const isValueMeant =
      meaning.kind === "unknown" &&
      !meant &&
      (path.length > 1 ||
        nearestName(
          column,
          scope.map((each) => each.name),
        ));
    if (isValueMeant) findings.push(...nameFindings({ definition, stage, text, path }, scope));
    else {
      const mended = meaning.kind === "column" ? path.with(1, meant ?? "") : path.with(0, meant ?? "");
      const written = writeConditionPath(/^[A-Za-z_]\w*$/.test(mended[0] ?? "") ? mended : [STORED_ROW, ...mended]);
      const fix = meant
        ? setting(stage, "condition", source.slice(0, start) + written + source.slice(end), `Use ${meant}`)
        : undefined;
      findings.push(error(MISFIT, text.path, message, { fix }));
    }
  }
  yield* new Map(findings.map((finding) => [finding.message, finding])).values();
  const fault = table && findings.length === 0 ? conditionFault(read.value, meaningOf) : undefined;
  if (fault) yield error(MISFIT, text.path, `The condition of ${name} cannot be used. ${fault}`);
}

function* sortFindings(subject: Subject, table: TableDescription): Iterable<Finding> {
  const { sort } = storeArguments(subject.stage);
  for (const [index, line] of sort.entries()) {
    if (table.columns.some(({ name }) => name === line.column)) continue;
    const { message, meant } = lacking(subject, table, line.column);
    const next = meant ? sort.with(index, { ...line, column: meant }) : sort.toSpliced(index, 1);
    const fix = setting(subject.stage, "sort", next, meant ? `Use ${meant}` : "Do not sort by it");
    yield error(MISFIT, ["arguments", "sort", index], message, { fix });
  }
}

function* resultFindings({ stage, name, table }: Subject, tool: StoreTool): Iterable<Finding> {
  const [artifact] = stage.artifact_defs;
  const { format } = tool.produces;
  if (!artifact) {
    const fix: Fix = { kind: "add_artifact", stage: stage.uid, format };
    if (!tool.writes)
      yield error("no_artifact", ["artifact_defs"], `${name} has no artifact to keep its rows in.`, { fix });
    return;
  }
  const place = { artifact: artifact.uid };
  if (artifact.format !== format && artifact.format !== "json") {
    const message = `${name} produces ${tool.writes ? "json" : "csv or json"}, but \`${artifact.id}\` has the format ${artifact.format}.`;
    yield error("format_mismatch", ["artifact_defs", 0, "format"], message, place);
  }
  if (!table || artifact.format !== "csv" || tool.writes || sameJson(artifact.columns, table.columns)) return;
  const details = { ...place, fix: { kind: "take_table_columns", stage: stage.uid, columns: table.columns } as const };
  const at = ["artifact_defs", 0, "columns"];
  const kept = stage.for_each?.keep_columns ?? [];
  for (const { name: column, type = "string", required } of artifact.columns ?? []) {
    const found = columnFor(table.columns, column);
    const isLost = !found && required !== false && !kept.includes(column);
    const now = found && type !== "string" && type !== (found.type ?? "string") && (found.type ?? "string");
    if (!isLost && !now) continue;
    const fault = now ? `as a ${type}, but in ${table.name} it is a ${now}` : `which ${table.name} does not have`;
    return yield error(MISFIT, at, `${name} gives the column \`${column}\`, ${fault}.`, details);
  }
  yield warning(
    "stale_columns",
    at,
    `The columns of ${table.name} are not all as ${name} gives them to later stages.`,
    details,
  );
}

/** One column of the rows, and the ways to send it elsewhere or nowhere. */
interface Given extends GivenColumn {
  at: Segments;
  /** Written out by the author. */
  cell?: string;
  sendTo(column: string | undefined): Fix;
  retype?(column: Column): Fix | undefined;
}

function* rowsFindings(subject: Subject): Iterable<Finding> {
  const { definition, stage, name, table } = subject;
  const { rows = "", columns: mapping } = storeArguments(stage);
  const at = ["arguments", "rows"];
  if (rows === "" || rows === null) return yield error("missing_argument", at, `${name} needs the rows to store.`);
  const list = [rows].flat();
  const source = namedBy(definition, stage, rows);
  const row = source && rowIn(source);
  if ((source && !row) || !list.every((each) => isRecord(each) || (typeof each === "string" && isSoleValue(each)))) {
    const message = `The rows of ${name} must be a table, a list of objects or one object, as in {{leads}}.`;
    return yield error("bad_argument", at, message);
  }
  if (!table) return;
  if (row) {
    const known = row.members().map(asGiven);
    const lines: Mapping = mapping ?? known.map((column) => ({ column: column.name }));
    for (const { column } of row.open ? [] : lines.filter((line) => !known.some((each) => each.name === line.column))) {
      const fix = setting(
        stage,
        "columns",
        lines.filter((line) => line.column !== column),
        "Leave it out",
      );
      yield error(
        "missing_column",
        ["arguments", "columns"],
        `${name} stores \`${column}\`, which its rows do not have.`,
        { fix },
      );
    }
    const given = lines.map(
      ({ column, as = column }, index): Given => ({
        ...known.find((each) => each.name === column),
        name: as,
        at,
        sendTo: (to) =>
          setting(
            stage,
            "columns",
            to ? lines.with(index, { column, as: to }) : lines.toSpliced(index, 1),
            to ? `Store it as ${to}` : "Leave it out",
          ),
        retype: (wanted) => retypeAtSource(subject, column, wanted),
      }),
    );
    return yield* fitFindings(subject, table, given, { isWhole: mapping !== undefined || !row.open });
  }
  for (const [index, written] of mapping ? [] : list.entries()) {
    if (!isRecord(written)) continue;
    const entries = Object.entries<Json>(written);
    const changed = (next: JsonObject): Json => (Array.isArray(rows) ? rows.with(index, next) : next);
    const given = entries.map(([key, value], place): Given => {
      const named = namedBy(definition, stage, value);
      const isPlain = value !== null && typeof value !== "object" && !String(value).includes("{{");
      return {
        ...(named && asGiven(named)),
        name: key,
        at: [...at, ...(Array.isArray(rows) ? [index] : []), key],
        cell: isPlain ? String(value) : undefined,
        sendTo: (to) =>
          setting(
            stage,
            "rows",
            changed(Object.fromEntries(to ? entries.with(place, [to, value]) : entries.toSpliced(place, 1))),
            to ? `Store it as ${to}` : "Leave it out",
          ),
      };
    });
    yield* fitFindings(subject, table, given, { isWhole: true });
  }
}

function retypeAtSource({ definition, stage }: Subject, name: string, { type }: Column): Fix | undefined {
  const port = stage.artifact_inputs.find(({ id }) => stage.arguments.rows === `{{${id}}}`);
  return port && type && retypeFix(definition, port, name, type);
}

function* fitFindings(
  { name }: Subject,
  table: TableDescription,
  given: Given[],
  { isWhole }: { isWhole: boolean },
): Iterable<Finding> {
  const filled = given.map((each) => columnFor(table.columns, each.name));
  const free = table.columns.filter((column) => !filled.includes(column)).map((column) => column.name);
  const offered = new Set<string>();
  for (const [index, { name: column, type, options = [], cell, at, sendTo, retype }] of given.entries()) {
    const target = filled[index];
    if (!target) {
      const meant = nearestName(column, free);
      if (meant) offered.add(meant);
      const message = `${name} stores the column \`${column}\`, which ${table.name} does not have.${didYouMean(meant)}`;
      yield error(MISFIT, at, message, { fix: sendTo(meant) });
    } else if (filled.indexOf(target) < index) {
      yield error(MISFIT, at, `${name} stores two columns as \`${target.name}\`.`, { fix: sendTo(undefined) });
    } else if (type && target.type && target.type !== "string" && type !== target.type) {
      const message = `${name} stores \`${column}\` as a ${type}, but in ${table.name} it is a ${target.type}.`;
      yield error(MISFIT, at, message, { fix: retype?.(target) });
    } else {
      const faults = (cell === undefined ? options : [cell]).map((value) => spellStoredCell(value, target));
      const [misfit] = faults.filter((spelled) => typeof spelled !== "string");
      if (misfit) yield error(MISFIT, at, `${name} cannot store \`${column}\` in ${table.name}: ${misfit.fault}.`);
    }
  }
  for (const key of isWhole ? table.key.filter((each) => free.includes(each) && !offered.has(each)) : [])
    yield error(
      MISFIT,
      ["arguments", "rows"],
      `${name} gives no \`${key}\`, which ${table.name} tells its rows apart by.`,
    );
}
