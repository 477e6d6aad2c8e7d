import type { ColumnReading } from "../../table/cell-value.ts";
import type { Operand } from "../operators.ts";

export interface Parameter<Value> {
  name: string;
  /** Throws an `OperandFault`. An argument that is spelled out is read with the text, so the canvas reports it. */
  read(operand: Operand): Value;
  /** What to offer between its quotes. */
  choices?(): readonly string[];
}

/** The arguments of one call. */
export interface Given {
  get<Value>(parameter: Parameter<Value>): Value;
  /** Nothing where the argument is left out. */
  optional<Value>(parameter: Parameter<Value>): Value | undefined;
  /** The scope's clock. */
  now(): number;
}

export interface LanguageFunction {
  name: string;
  parameters: readonly Parameter<unknown>[];
  /** How many of the last parameters may be left out. */
  optional?: number;
  /** "either" is the type of its arguments. */
  returns: "text" | "number" | "date" | "boolean" | "list" | "either";
  description: string;
  example: string;
  readsClock?: boolean;
  /** How its result is read, where its first argument is a cell. By default, as programs write. */
  reading?(column: ColumnReading): ColumnReading | undefined;
  /** Gives undefined for "no value". */
  run(given: Given): unknown;
}

/** `round(number, places?)`. */
export function signatureOf({ name, parameters, optional = 0 }: LanguageFunction): string {
  const names = parameters.map((parameter, at) => parameter.name + (at < parameters.length - optional ? "" : "?"));
  return `${name}(${names.join(", ")})`;
}

const MOST_KEPT = 500;

/** For what is slow to make and is asked for in every row. The keys may come from data, so only so many are kept. */
export function cached<Value>(make: (key: string) => Value): (key: string) => Value {
  const made = new Map<string, Value>();
  return (key) => {
    const value = made.get(key) ?? make(key);
    if (made.size >= MOST_KEPT) made.clear();
    made.set(key, value);
    return value;
  };
}
