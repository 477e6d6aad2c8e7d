import type { Capabilities } from "../../../shared/app/capabilities.ts";
import type { Db } from "../../platform/db/index.ts";
import type { Actor } from "../../platform/rpc/index.ts";

/** The part of a procedure's context that reading and saving an App need. */
export interface Caller {
  db: Db;
  actor: Actor;
  capabilities: Capabilities;
}
