import { z } from "zod";

const RUN_ERROR_CODES = [
  "required_input_missing",
  "model_not_configured",
  "model_error",
  "connect_unauthorized",
  "skill_not_installed",
  "variable_missing",
  "stage_timeout",
  "step_limit",
  "budget_exceeded",
  "agent_gave_up",
  "artifact_format_mismatch",
  "condition_error",
  "round_limit",
  "bad_time",
  "tool_error",
  "rate_limited",
  "script_error",
  "sandbox_oom",
  "sandbox_unavailable",
  "gate_rejected",
  "gate_timeout",
  "needs_person",
  "child_run_failed",
  "worker_crashed",
  "internal_error",
] as const;
export type RunErrorCode = (typeof RUN_ERROR_CODES)[number];

export const runErrorSchema = z.object({
  code: z.enum(RUN_ERROR_CODES),
  message: z.string(),
  stage_id: z.string().nullable(),
  stops_run: z.boolean().optional().describe("It stops the run, as when a person says so, and no `on_error` applies"),
});
export type RunError = z.output<typeof runErrorSchema>;

/** Fails the stage that throws it. The message is read by the runner, and says what to do next. */
export class StageFailure extends Error {
  readonly code: RunErrorCode;
  readonly stopsRun: boolean | undefined;
  /** The stage to blame, where a frame fails for one within it. */
  readonly stageId: string | null | undefined;

  constructor(
    code: RunErrorCode,
    message: string,
    options?: ErrorOptions & { stopsRun?: boolean; stageId?: string | null },
  ) {
    super(message, options);
    this.code = code;
    this.stopsRun = options?.stopsRun;
    this.stageId = options?.stageId;
  }
}

/** What stopped a run with `budget_exceeded`: one of three kinds of limit, or a price or a fee that nobody has entered. */
export type BudgetCause = "workspace" | "link" | "stage" | "price" | "fee";

/** A message ends with where it is mended, also once a loop or a parent run has put its own words in front. */
const REMEDIES: [BudgetCause, RegExp][] = [
  ["stage", /under the stage's Limits\.$/],
  ["link", /in the App’s Settings\.$/],
  ["price", /Settings → Models[^.]*\.$/],
  ["fee", /Settings → Skills[^.]*\.$/],
];

export function budgetCauseOf({ code, message }: RunError): BudgetCause | undefined {
  if (code !== "budget_exceeded") return undefined;
  return REMEDIES.find(([, remedy]) => remedy.test(message))?.[0] ?? "workspace";
}
