import type { ReactNode } from "react";
import { graphOf } from "../../../shared/app/graph.ts";
import type { Fix, Problem } from "../../../shared/app/problem.ts";
import { stageName } from "../../../shared/app/stage.ts";
import { Chip } from "../../ui/badge.tsx";
import { useDraftActions } from "../draft/draft-context.ts";

export function ProblemMessage({ problem: { message, place } }: { problem: Problem }): ReactNode {
  const graph = graphOf(useDraftActions().current());
  const stage = graph.byUid.get(place.stage ?? "");
  const names = stage ? [stage, ...graph.upstreamOf(stage)].map(stageName) : [];
  return splitMessage(message, names).map(({ kind, text, start }) => {
    if (kind === "code") return <Chip key={start}>{text}</Chip>;
    return kind === "name" ? (
      <b key={start} className="font-semibold">
        {text}
      </b>
    ) : (
      text
    );
  });
}

interface Piece {
  kind: "text" | "code" | "name";
  text: string;
  start: number;
}

/** A problem's message in pieces: what stands in backticks, the given stage names as whole words, and the rest. */
export function splitMessage(message: string, names: readonly string[]): Piece[] {
  const named = names
    .filter((name) => message.includes(name))
    .sort((a, b) => b.length - a.length)
    .map((name) => `|(?<!\\w)${name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}(?!\\w)`);
  let start = 0;
  return message.split(new RegExp(`(\`[^\`]+\`${named.join("")})`)).flatMap((text, index): Piece[] => {
    const piece = { text, start };
    start += text.length;
    if (index % 2 === 0) return text ? [{ ...piece, kind: "text" }] : [];
    return [names.includes(text) ? { ...piece, kind: "name" } : { ...piece, kind: "code", text: text.slice(1, -1) }];
  });
}

/** What a fix's button says. */
export function fixLabel(fix: Fix): string {
  switch (fix.kind) {
    case "add_column":
      return "Add column";
    case "retype_column":
      return `Make it ${fix.column.type === "boolean" ? "yes or no" : `a ${fix.column.type}`}`;
    case "share":
      return fix.label;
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
    case "add_variable":
      return "Add variable";
    case "add_option":
      return "Add option";
    case "remove_need":
      return "No longer needed";
    case "replace_value":
      return `Use “${fix.to}”`;
    case "replace_column":
    case "replace_in_script":
    case "replace_tag":
      return `Use ${fix.to}`;
    case "replace_name":
      return `Use ${fix.written ?? fix.to}`;
    case "add_skill":
      return `Add ${fix.skill}`;
    case "set_argument":
    case "replace_reviewer":
      return fix.label;
    case "take_table_columns":
      return "Take the table’s columns";
    case "make_field_optional":
    case "make_ports_optional":
      return "Make optional";
    case "set_loop":
      return fix.from ? `${fix.narrows ? "Start the loop at" : "Widen the loop to"} ${fix.name}` : "Remove the loop";
    case "set_group":
      return `Extend the group to ${fix.name}`;
    case "move_route":
      return fix.before ? "Try it earlier" : "Put it last";
    case "remove_route":
      return "Remove the route";
    case "leave_lost_routes":
      return "Run it without the route";
    case "ask_timed_out":
      return "Test whether it timed out";
    case "remove_source":
      return `Disconnect ${fix.from}`;
    case "merge_ports":
      return "Merge into one port";
  }
}
