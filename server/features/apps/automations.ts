import type { RawBuilder } from "kysely";
import type { Automation } from "../../../shared/team/automation.ts";
import type { Actor, Services } from "../../platform/rpc/index.ts";

/** What is left out does not narrow the list. */
export interface AutomationFilter {
  app_id?: string;
  owner_id?: string;
}

/** What an automation would run now, and what stands in its way. */
export interface Standing {
  version: number | null;
  problem: string | null;
  /** A connect, a grant or consent. */
  lacks: string | null;
}

/** An automation as the Automations page lists it. */
export interface Overview extends Automation {
  description: string;
  /** Raised by every change to its settings. */
  revision: number;
  next_at?: Date | null;
  /** What is wrong with it, as far as its own rows tell. */
  fault?: string;
  /** For one that starts no runs. */
  deliveries?: { failures: number; last: { at: Date; status: "pending" | "retrying" | "delivered" | "failed" } | null };
  /** May take many statements, and refuses where `owner` cannot run the App. */
  check?(owner: Actor): Promise<Standing>;
}

declare module "../../platform/rpc/feature.ts" {
  interface Feature {
    automations?(services: Pick<Services, "db" | "secrets">, filter: AutomationFilter): Promise<Automation[]>;
    /** In one statement. `ownerIds` is from `ownerIdsOpenTo`. */
    overview?(services: Services, ownerIds: RawBuilder<string>): Promise<Overview[]>;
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
