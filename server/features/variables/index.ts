import type { Feature } from "../../platform/rpc/index.ts";
import { variablesRouter } from "./variables-router.ts";

export {
  changeVariables,
  readVariables,
  requireVariables,
  type VariableSource,
  variableSource,
  WHO_ADDS,
} from "./variables.ts";
export type { VariableUse } from "./variables-router.ts";

export const variablesFeature = { topic: "Variables", routers: { variables: variablesRouter } } satisfies Feature;
