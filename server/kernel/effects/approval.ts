import { stageName } from "../../../shared/app/stage.ts";
import { toolCallOf } from "../../../shared/kinds/registry.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import { withoutBytes } from "../../../shared/run/tool-file.ts";
import { gateFor } from "../stages/person-gates.ts";
import type { Attempt } from "../stages/stage-run.ts";
import { approvalGateName } from "./earlier-writes.ts";
import type { Call, Intent } from "./effects.ts";

/** The gate is named by the call's key, so an approval covers these very arguments and no others. */
export async function seekApproval(attempt: Attempt, call: Call): Promise<Intent> {
  const { stage } = attempt.unit;
  const tool = call.tool.name;
  const gate = await gateFor(attempt, {
    name: approvalGateName(call.key),
    kind: "approval",
    message: `${stageName(stage)} wants to call ${tool}. Nothing is sent until you approve.`,
    call: { tool, arguments: withoutBytes(call.arguments) },
  });
  if (gate.status === "pending") return { kind: "ask", gateId: gate.id };
  if (gate.status === "approved") return { kind: "send" };
  const message = `${gate.decided_by ?? "A person"} declined the call to ${tool}, so it was not sent${gate.response ? `: “${gate.response}”` : "."}`;
  // An agent or a script can go on without the call. A tool stage is nothing else.
  if (toolCallOf(stage)) throw new StageFailure("gate_rejected", message);
  return { kind: "known", end: { result: { ok: false, message }, outcome: "error" } };
}
