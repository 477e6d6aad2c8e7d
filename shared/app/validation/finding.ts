import { formatPath } from "../../result.ts";
import type { SkillDescription } from "../capabilities.ts";
import type { Fix, Problem, ProblemPlace } from "../problem.ts";

export type Segments = readonly (string | number)[];

interface Details {
  port?: string;
  artifact?: string;
  fix?: Fix;
}

/** A problem as a check sees it: `at` leads from the stage, field or App that is being checked. */
export interface Finding extends Details, Pick<Problem, "severity" | "code" | "message"> {
  at: Segments;
}

export function error(code: string, at: Segments, message: string, details: Details = {}): Finding {
  return { severity: "error", code, at, message, ...details };
}

export function warning(code: string, at: Segments, message: string, details: Details = {}): Finding {
  return { severity: "warning", code, at, message, ...details };
}

/** Says whose findings these are. */
export function locate(findings: Iterable<Finding>, prefix: Segments, owner: ProblemPlace): Problem[] {
  return Array.from(findings, ({ severity, code, message, at, fix, ...within }) => ({
    path: formatPath([...prefix, ...at]),
    message,
    severity,
    code,
    place: { ...owner, ...within, ...(typeof at[0] === "string" && { key: at[0] }) },
    ...(fix && { fix }),
  }));
}

/** The indexes at which a value appears for the second time or later. */
export function repeatsIn(values: readonly string[]): Set<number> {
  const seen = new Set<string>();
  const repeats = new Set<number>();
  for (const [index, value] of values.entries()) {
    if (seen.has(value)) repeats.add(index);
    seen.add(value);
  }
  return repeats;
}

/** A stage, given by name and uid, calls a tool of a skill or a connect that it does not have. */
export function lacksSkill(
  name: string,
  uid: string,
  { id, connect }: SkillDescription,
  tool: string,
  at: Segments,
): Finding {
  const needs = (what: string): string => `${name} needs the ${what} to call \`${tool}\`.`;
  if (connect) return error("missing_connect", at, needs(`connect \`${connect.provider}\``));
  return error("missing_skill", at, needs(`skill \`${id}\``), { fix: { kind: "add_skill", stage: uid, skill: id } });
}
