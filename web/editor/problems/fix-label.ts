import type { Fix } from "../../../shared/app/problem.ts";

/** What a fix's button says. */
export function fixLabel(fix: Fix): string {
  switch (fix.kind) {
    case "add_column":
      return "Add column";
    case "take_source_type":
      return "Take it as it is";
    case "remove_port":
      return "Remove port";
    case "connect":
      return "Connect";
    case "rewire":
      return `Take ${fix.from}`;
    case "add_artifact":
      return "Add artifact";
    case "add_field":
      return "Add field";
    case "add_option":
      return "Add option";
    case "remove_need":
      return "No longer needed";
    case "replace_value":
      return `Use “${fix.to}”`;
    case "replace_in_script":
    case "replace_name":
    case "replace_tag":
      return `Use ${fix.to}`;
    case "add_skill":
      return `Add ${fix.skill}`;
    case "make_field_optional":
      return "Make optional";
  }
}
