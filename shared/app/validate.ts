import type { Capabilities } from "./capabilities.ts";
import type { AppDefinition } from "./definition.ts";
import type { Problem } from "./problem.ts";
import { storedTableFindings } from "./validation/stored-tables.ts";
import { createValidator } from "./validator.ts";

export { isError, isLatent } from "./validator.ts";

/** Every problem of an App, errors first. Without `capabilities`, what depends on a server is not checked. */
export function validate(definition: AppDefinition, capabilities?: Capabilities): Problem[] {
  return createValidator(capabilities, storedTableFindings)(definition);
}
