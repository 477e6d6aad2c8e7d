import type { Column } from "../../../../shared/app/data-type.ts";
import { isCalendarDate } from "../../../../shared/fields/date.ts";
import { isExactNumber, isRecord, type JsonObject } from "../../../../shared/json.ts";
import type { Table } from "../../../../shared/table/table.ts";

/** A leading zero or plus, or more digits than a number can hold, marks a code such as a postcode or a phone number. */
const PLAIN_NUMBER = /^-?(?:0|[1-9]\d{0,14})(?:\.\d+)?$/;

/** The declared columns, then those that only the sample has. A column is typed when all of its filled cells agree. */
export function inferColumns(sample: Table, declared: readonly Column[]): Column[] {
  const known = new Set(declared.map(({ name }) => name.trim().toLowerCase()));
  const found = sample.columns.map((name, index): Column => {
    const cells = sample.rows.map((row) => row[index]?.trim() ?? "").filter(Boolean);
    const type = typeOfCells(cells);
    return type ? { name, type } : { name };
  });
  return [...declared, ...found.filter(({ name }) => !known.has(name.trim().toLowerCase()))];
}

function typeOfCells(cells: string[]): Column["type"] {
  if (cells.length === 0) return undefined;
  if (cells.every((cell) => PLAIN_NUMBER.test(cell))) return "number";
  if (cells.every((cell) => /^(?:true|false)$/i.test(cell))) return "boolean";
  return cells.every(isCalendarDate) ? "date" : undefined;
}

/** A JSON Schema that every one of the samples fits. A property is required when they all have it. */
export function inferSchema(samples: readonly unknown[]): JsonObject {
  const present = samples.filter((sample) => sample !== null);
  const [type, rival] = new Set(
    present.map((sample) => (Array.isArray(sample) ? "array" : isExactNumber(sample) ? "number" : typeof sample)),
  );
  if (!type || rival) return {};
  const typed = { type: present.length < samples.length ? [type, "null"] : type };
  if (type === "array") return { ...typed, items: inferSchema(present.flat()) };
  return type === "object" ? { ...typed, ...inferProperties(present.filter(isRecord)) } : typed;
}

function inferProperties(records: Record<string, unknown>[]): JsonObject {
  const names = [...new Set(records.flatMap(Object.keys))];
  const valuesOf = (name: string): unknown[] =>
    records.filter((record) => Object.hasOwn(record, name)).map((record) => record[name]);
  return {
    properties: Object.fromEntries(names.map((name) => [name, inferSchema(valuesOf(name))])),
    required: names.filter((name) => valuesOf(name).length === records.length),
  };
}
