import { z } from "zod";
import type { ProcedureMeta } from "../../platform/rpc/index.ts";
import { appRouter } from "./features.ts";

export interface ProcedureInfo {
  /** Like `apps.get`. */
  name: string;
  type: "query" | "mutation";
  meta: ProcedureMeta;
  inputs: z.ZodType[];
  output?: z.ZodType;
}

// tRPC types this table as a tree, but keeps it flat, by dotted name.
const definitionSchema = z.object({
  type: z.enum(["query", "mutation"]),
  meta: z.custom<ProcedureMeta>().default({}),
  inputs: z.array(z.instanceof(z.ZodType)),
  output: z.instanceof(z.ZodType).optional(),
});

export function listProcedures(): ProcedureInfo[] {
  return Object.entries(appRouter._def.procedures).map(([name, procedure]) => ({
    name,
    ...definitionSchema.parse(Reflect.get(procedure, "_def")),
  }));
}
