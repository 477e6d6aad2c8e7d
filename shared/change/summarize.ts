import { mentionsGroup } from "../team/directory.ts";
import type { Change } from "./diff.ts";
import { PROSE_KEYS } from "./merge-text.ts";
import type { Place } from "./subject.ts";

const MOST_NAMED = 3;
const LONGEST_VALUE = 30;

/** A line for the list of versions: "Added stage Review; Timeout of Enrich 3 min → 10 min". */
export function summarize(changes: readonly Change[]): string {
  if (changes.length === 0) return "Changed the layout";
  const ranked = changes.toSorted((a, b) => Number(a.label !== "") - Number(b.label !== ""));
  const named = [...new Set(ranked.map(describeChange))];
  const rest = named.length - MOST_NAMED;
  return [...named.slice(0, MOST_NAMED), ...(rest > 0 ? [`and ${rest} more`] : [])].join("; ");
}

/** "Timeout of Enrich", "Columns of leads in Find", "stage Enrich". */
export function describePlace({ subject, label }: Place): string {
  if (subject.kind === "settings") return label || subject.name;
  if (subject.kind === "note") return subject.name;
  if (label === "") return `${["field", "example"].includes(subject.kind) ? subject.kind : "stage"} ${subject.name}`;
  return `${label} ${label.includes(" of ") ? "in" : "of"} ${subject.name}`;
}

export function describeChange(change: Change): string {
  const { before, after } = change.words;
  const place = describePlace(change);
  const inSentence = place.charAt(0).toLowerCase() + place.slice(1);
  switch (change.kind) {
    case "added":
      return `Added ${inSentence}`;
    case "removed":
      return `Removed ${inSentence}`;
    case "renamed":
      return `Renamed ${before} to ${after}`;
    case "reordered":
      if (change.key === "input_schema") return "Reordered the form";
      return `Reordered the ${change.key === "routes" ? "routes" : "tables"} of ${change.subject.name}`;
    case "changed": {
      if (change.key === "repeat") {
        const verb = change.before === null ? "Added a" : change.after === null ? "Removed the" : "Changed the";
        return `${verb} loop at ${change.subject.name}`;
      }
      if (change.key === "app_id" && change.label === "App") return `Changed which App ${change.subject.name} runs`;
      // A group's id would tell a reader nothing.
      if (mentionsGroup(`${before} ${after}`)) return `Edited ${inSentence}`;
      const isBrief = !PROSE_KEYS.has(change.key) && Math.max(before.length, after.length) <= LONGEST_VALUE;
      return isBrief && !`${before}${after}`.includes("\n") ? `${place} ${before} → ${after}` : `Edited ${inSentence}`;
    }
  }
}
