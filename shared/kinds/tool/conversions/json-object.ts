import { z } from "zod";
import { jsonValue } from "../../../json.ts";
import type { Conversion } from "./conversion.ts";
import { templateSchema } from "./template-schema.ts";

const schema = z.strictObject({
  values: z.record(z.string(), jsonValue).default({}).describe("By name. A lone {{name}} keeps its type."),
});

export const jsonObject: Conversion<z.output<typeof schema>> = {
  arguments: schema,
  templates: ["values"],
  gap: ({ values }) => (Object.keys(values).length > 0 ? undefined : "a named value"),
  summary: ({ values }) => `Puts together ${Object.keys(values).join(", ")}`,
  type: ({ values }, around) =>
    around.stage.artifact_defs[0]?.schema ? undefined : { format: "json", schema: templateSchema(values, around) },
  findings: () => [],
};
