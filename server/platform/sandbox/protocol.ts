import { z } from "zod";
import type { ExactNumber, Json } from "../../../shared/json.ts";
import type { Packed } from "./runners/packed.ts";
import type { TablePart } from "./runners/pieces.ts";
import type { Reading } from "./runners/recording.ts";

// One JSON message a line: to the runner on its descriptor 3, and from it on descriptor 4. A script takes a `script`,
// any `table` parts, and a `run`.
//
// Between runs the host writes a token on descriptor 5, which no script can read. The runner discards all that scripts
// could have changed, and only then gives the token back in a `ready`. So a script cannot vouch for its own jail.

/** JSON that may also hold bytes, which an `image` or `file` has. */
export type ScriptValue =
  string | number | ExactNumber | boolean | null | Uint8Array | ScriptValue[] | { [key: string]: ScriptValue };

export interface DeclaredKeys {
  input: string[];
  artifacts: string[];
}

export type ToolAnswer = { value: Json } | { error: string };

export interface RunMessage {
  type: "run";
  /** `{ input, artifacts, item, run, callbacks, vars, round, previous }` */
  context: Packed;
  declared?: DeclaredKeys;
  printLimit: number;
  /** Present when the clock and random sources are to be recorded: what they gave before. */
  readings?: Reading[];
}

export type HostMessage =
  | { type: "script"; code: string }
  | ({ type: "table" } & TablePart)
  | RunMessage
  | { type: "answer"; id: number; answer: ToolAnswer };

/** Whatever `parseJsonText` made is JSON, and a large result is too costly to walk again. */
const parsedJson = z.custom<Json>((value) => value !== undefined);

const packedSchema = z.object({
  json: parsedJson,
  bytes: z.array(z.object({ path: z.array(z.union([z.string(), z.int()])), base64: z.string() })),
});

const parsedList = z.custom<Json[]>(Array.isArray);

const pieceSchema = z.union([
  z.object({ key: z.string(), columns: z.array(z.string()), rows: z.array(parsedList) }),
  z.object({ key: z.string(), items: parsedList }),
]);

export const readingsSchema: z.ZodType<Reading[]> = z.array(
  z.tuple([z.string().max(100), z.union([z.number(), z.string().max(2000)]), z.int().positive()]),
);

/** A script shares its process with the runner, so a line may hold anything. */
export const runnerMessageSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("ready"), token: z.string().optional() }),
  /** It can no longer be reset. */
  z.object({ type: z.literal("spent") }),
  z.object({ type: z.literal("print"), text: z.string() }),
  z.object({
    type: z.literal("call"),
    id: z.int(),
    tool: z.string().max(200),
    arguments: parsedJson,
    readings: readingsSchema.optional(),
  }),
  z.object({ type: z.literal("piece"), piece: pieceSchema }),
  z.object({ type: z.literal("returned"), result: packedSchema, reusable: z.boolean() }),
  z.object({ type: z.literal("failed"), message: z.string(), line: z.int().nullable() }),
  z.object({ type: z.literal("out_of_memory") }),
]);
export type RunnerMessage = z.output<typeof runnerMessageSchema>;
