import type { Json } from "../json.ts";
import type { ScriptGroup } from "../language/script.ts";
import type { Issue } from "../result.ts";
import type { Column, Format } from "./data-type.ts";
import type { FieldType } from "./field.ts";

/** Where a problem shows on the canvas. Every value but `key` is a uid; with none, it is about the whole App. */
export interface ProblemPlace {
  field?: string;
  stage?: string;
  port?: string;
  artifact?: string;
  example?: string;
  /** The setting at fault, such as `goal`. */
  key?: string;
}

/** It leaves the App alone, and widens who may use something that the App uses. */
export interface ShareFix {
  kind: "share";
  label: string;
  app?: { id: string; shared_with_team?: true; run_role?: "everyone"; editors?: string[] };
  table?: { id: string; visibility?: "team"; team_writes?: boolean; visitors?: "read" | "write" };
}

/** A one-click remedy, as data. Stages, ports, artifacts and fields are named by uid. */
export type Fix =
  /** `stage` is absent when the table comes from the form, and `source` is then a field. */
  | { kind: "add_column"; stage?: string; source: string; column: Column }
  /** The same, for a column that is there with another type. */
  | { kind: "retype_column"; stage?: string; source: string; column: Column }
  /** In the settings of a table tool. `side` says of which of its tables, from 0. */
  | { kind: "replace_column"; stage: string; side: number; from: string; to: string }
  | ShareFix
  | { kind: "take_source_type"; stage: string; port: string }
  | { kind: "remove_port"; stage: string; port: string }
  | { kind: "connect"; stage: string; from: string }
  | { kind: "rewire"; stage: string; port: string; from: string }
  | { kind: "add_artifact"; stage: string; format: Format }
  /** With `replaces`, a stage uses the new field where it used another. */
  | { kind: "add_field"; id: string; type?: FieldType; required?: boolean; replaces?: { stage: string; id: string } }
  /** It changes the workspace, and not the App. `instead` takes a variable of a like name. */
  | { kind: "add_variable"; name: string; instead?: Fix }
  | { kind: "add_option"; field: string; value: string }
  /** In the conditions of a stage, or of a field. */
  | { kind: "replace_value"; stage?: string; field?: string; path: string[]; from: string; to: string }
  | { kind: "replace_in_script"; stage: string; group: ScriptGroup; from: string; to: string }
  | { kind: "remove_need"; stage: string; port: string; column: string }
  /** `written` is how `to` reads where it stands, if not the same: `this.email` for `leads.0.email`. */
  | { kind: "replace_name"; stage: string; from: string; to: string; written?: string }
  /** For a template that cannot be read: `tag` is the text to replace, braces included, and `to` is a name. */
  | { kind: "replace_tag"; stage: string; tag: string; to: string }
  | { kind: "add_skill"; stage: string; skill: string }
  /** With no `value`, the argument is removed. */
  | { kind: "set_argument"; stage: string; key: string; value?: Json; label: string }
  | { kind: "take_table_columns"; stage: string; columns: Column[] }
  /** `from` and `to` are addresses or the ids of groups. */
  | { kind: "replace_reviewer"; stage: string; from: string; to: string[]; label: string }
  | { kind: "make_field_optional"; field: string }
  /** `from` is the uid of the loop's new first stage. With none, the loop is removed. */
  | { kind: "set_loop"; stage: string; from?: string; name?: string; narrows?: true }
  /** `through` is the uid of the group's new last stage. */
  | { kind: "set_group"; stage: string; through: string; name: string }
  /** With no `before`, it goes last. */
  | { kind: "move_route"; stage: string; route: string; before?: string }
  | { kind: "remove_route"; stage: string; route: string }
  /** The stage is no longer on the routes that have been removed. */
  | { kind: "leave_lost_routes"; stage: string }
  /** `from` and `to` are whole conditions. */
  | { kind: "ask_timed_out"; stage: string; from: string; to: string }
  | { kind: "remove_source"; stage: string; port: string; from: string }
  /** `port` takes over the sources of `other`, which goes. */
  | { kind: "merge_ports"; stage: string; port: string; other: string }
  | { kind: "make_ports_optional"; stage: string; ports: string[] };

/** An error stops a draft from becoming a version; a warning does not. */
export interface Problem extends Issue {
  severity: "error" | "warning";
  code: string;
  place: ProblemPlace;
  fix?: Fix;
}
