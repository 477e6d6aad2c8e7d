import type { Dependent } from "../../../shared/team/dependent.ts";
import type { Db } from "../../platform/db/index.ts";
import type { Actor, Services } from "../../platform/rpc/index.ts";

/** `actor` removes `member`, and `heir` takes over. `db` is the transaction, in which the Apps and tables are the heir's already. */
export interface Removal extends Services {
  actor: Actor;
  member: Actor;
  heir: Actor;
}

declare module "../../platform/rpc/feature.ts" {
  interface Feature {
    /** What of the feature's depends on the member, and what removing them does to it. Changes nothing, and checks no rights. */
    dependents?(removal: Removal): Promise<Dependent[]>;
    /** Hands over or ends what `dependents` lists. `trx` is the removal's `db`. */
    onMemberRemoved?(trx: Db, removal: Removal): Promise<unknown>;
  }
}
