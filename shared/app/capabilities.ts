import type { JsonObject } from "../json.ts";
import type { StoredTableReply } from "../stored-tables/stored-table.ts";
import type { Directory } from "../team/directory.ts";
import type { Variables } from "../variables.ts";
import type { SkillConnect } from "./connect-ref.ts";
import type { ScriptLanguage } from "./stage.ts";
import type { Gap } from "./uses.ts";

export interface ToolDescription {
  name: string;
  description: string;
  /** A JSON Schema of its arguments. */
  parameters: JsonObject;
  /** Absent where it depends on the arguments. */
  declaredEffect?: "read" | "idempotent" | "write";
}

export interface SkillDescription {
  id: string;
  description: string;
  tools: ToolDescription[];
  connect?: SkillConnect;
  /** Its tools act with each person's own sign-in. */
  personal?: boolean;
  /** The key under which that sign-in is stored for each person. */
  signInKey?: string;
  /** Of one of the workspace's own: who has written in it, and when each last did. */
  writers?: { id: string; name: string; at: string }[];
  /** Why its calls fail on this server until an admin acts. */
  notReady?: string;
}

export interface TableDescription
  extends Pick<StoredTableReply, "id" | "name" | "columns" | "key" | "visibility" | "team_writes" | "visitors"> {
  can: { write: boolean };
}

/** What one server can run. The editor validates against the same facts as the server. */
export interface Capabilities {
  script_langs: ScriptLanguage[];
  skills: SkillDescription[];
  /** The stored tables that the person can read. Where they have not been fetched, they are not checked. */
  tables?: readonly TableDescription[];
  /** The members and groups. Where they have not been fetched, the names of reviewers are not checked. */
  directory?: Directory;
  /** The workspace's. Where they have not been fetched, they are not checked. */
  variables?: Variables;
  /** What the App's runners may not use of what it names. Only the server can find them. */
  gaps?: readonly Gap[];
}
