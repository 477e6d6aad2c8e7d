import type { Result } from "../../shared/result.ts";
import { StageFailure } from "../../shared/run/run-error.ts";
import type { Content } from "../platform/content/index.ts";

/** Fails the stage with `problem` and the reasons, unless the content passed its check. */
export function requireFit(checked: Result<Content>, problem: string): Content {
  if (checked.ok) return checked.value;
  const reasons = checked.issues.map(({ message }) => message);
  throw new StageFailure("artifact_format_mismatch", [problem, ...reasons].join(" "));
}
