import { stageName } from "../../shared/app/stage.ts";
import { toolCallOf } from "../../shared/kinds/registry.ts";
import { StageFailure } from "../../shared/run/run-error.ts";
import { withoutBytes } from "../../shared/run/tool-file.ts";
import { approvalGateName } from "./earlier-writes.ts";
import type { Call, Intent } from "./effects.ts";
import { findGate, openGate } from "./gates.ts";
import type { RunChange } from "./run-change.ts";
import type { Unit } from "./unit.ts";

/** The gate is named by the call's key, so an approval covers these very arguments and no others. */
export async function seekApproval(change: RunChange, { stage, item }: Unit, call: Call): Promise<Intent> {
  const tool = call.tool.name;
  const place = { stage_id: stage.id, item, name: approvalGateName(call.key) };
  const gate =
    (await findGate(change.db, change.run.id, place)) ??
    (await openGate(change, {
      ...place,
      kind: "approval",
      message: `${stageName(stage)} wants to call ${tool}. Nothing is sent until you approve.`,
      call: { tool, arguments: withoutBytes(call.arguments) },
    }));
  if (gate.status === "pending") return { kind: "ask", gateId: gate.id };
  if (gate.status === "approved") return { kind: "send" };
  const message = `${gate.decided_by ?? "A person"} declined the call to ${tool}, so it was not sent${gate.response ? `: “${gate.response}”` : "."}`;
  // An agent or a script can go on without the call. A tool stage is nothing else.
  if (toolCallOf(stage)) throw new StageFailure("gate_rejected", message);
  return { kind: "known", end: { result: { ok: false, message }, outcome: "error" } };
}
