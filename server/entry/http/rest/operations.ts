import type { RestRoute } from "../../../platform/rpc/index.ts";
import { listProcedures, type ProcedureInfo } from "../procedures.ts";
import type { Components, JsonSchema } from "./components.ts";

/** A procedure that REST serves, with its input as JSON Schema. */
export interface Operation extends ProcedureInfo {
  rest: RestRoute;
  /** By input key. */
  properties: Map<string, JsonSchema>;
  required: string[];
  /** It refuses keys that it does not know. */
  isStrict: boolean;
  /** The inputs that are a choice between objects, and so have no keys of their own. */
  choices: JsonSchema[];
}

export function listOperations(components: Components): Operation[] {
  return listProcedures().flatMap((procedure) => {
    const { rest } = procedure.meta;
    if (!rest) return [];
    const inputs = procedure.inputs.map((input) => components.convert(input, "input"));
    const properties = inputs.flatMap((input) => Object.entries(input.properties ?? {}));
    return {
      ...procedure,
      rest,
      properties: new Map(properties.map(([key, schema]) => [key, typeof schema === "boolean" ? {} : schema])),
      required: inputs.flatMap((input) => input.required ?? []),
      isStrict: inputs.some((input) => input.additionalProperties === false),
      choices: inputs.filter((input) => !input.properties),
    };
  });
}
