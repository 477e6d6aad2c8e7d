import type { AppDefinition } from "../../shared/app/definition.ts";
import { childAppOf } from "../../shared/kinds/registry.ts";
import { useAppNames } from "../api/use-all-apps.ts";

/** The names, by id, of the Apps that the `app` stages may run. */
export function useChildAppNames(...definitions: AppDefinition[]): ReadonlyMap<string, string> | undefined {
  return useAppNames(definitions.some(({ stages }) => stages.some(childAppOf)));
}
