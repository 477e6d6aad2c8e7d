import type { Automation } from "../../../shared/team/automation.ts";
import type { Services } from "../../platform/rpc/index.ts";

/** What is left out does not narrow the list. */
export interface AutomationFilter {
  app_id?: string;
  owner_id?: string;
}

declare module "../../platform/rpc/feature.ts" {
  interface Feature {
    automations?(services: Pick<Services, "db" | "secrets">, filter: AutomationFilter): Promise<Automation[]>;
  }
}

/** Checks no rights. */
export async function listAutomations(
  services: Pick<Services, "db" | "secrets" | "features">,
  filter: AutomationFilter,
): Promise<Automation[]> {
  const automations: Automation[] = [];
  for (const feature of services.features) automations.push(...((await feature.automations?.(services, filter)) ?? []));
  return automations;
}
