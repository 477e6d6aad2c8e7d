import type { Gate } from "../../../shared/run/run.ts";
import { describeFiles, type RunLabel, runReference } from "../../../shared/run/run-title.ts";
import { TRIGGERS } from "../../../shared/run/trigger.ts";
import { useActor } from "../../api/session.ts";
import { joinFacts } from "../../ui/quantities.ts";
import type { PendingGate } from "./use-inbox.ts";

interface GateSubject {
  label: RunLabel & { title: string };
  /** "#k3f9a2 by you", "#k3f9a2 by a schedule". */
  origin: string;
}

/** Names a gate by its run's title or, for a reviewer who may not see that, by what the gate shows. */
export function useGateSubject({ execution_id, item }: Gate, run: PendingGate["run"]): GateSubject {
  const isMine = useActor().id === run.runner.id;
  const reference = runReference(execution_id);
  // The gates of a `for_each` share their run's title.
  const ofItem = item !== null && (joinFacts(run.item_label, run.excerpt) || `Item ${item + 1}`);
  const title = ofItem ? joinFacts(ofItem, run.title) : (run.title ?? (describeFiles(run) || run.excerpt));
  const isByPerson = run.trigger === "manual" || run.trigger === "api";
  const by = isByPerson ? `by ${run.starter_name ?? (isMine ? "you" : run.runner.name)}` : TRIGGERS[run.trigger].phrase;
  return {
    label: { ...run, title: title ?? `Run ${reference}` },
    origin: title === null ? `Started ${by}` : `${reference} ${by}`,
  };
}
