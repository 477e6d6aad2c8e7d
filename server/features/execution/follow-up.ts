import type { RunChange } from "../../kernel/run-change.ts";
import type { GateRow, RunRow } from "../../kernel/tables.ts";
import type { Db } from "../../platform/db/index.ts";
import { queueGrading } from "../checks/checked-runs.ts";
import { queueGateEmails } from "../mail/gate-emails.ts";
import { noticeTrouble } from "../notices/troubled-runs.ts";
import { queueResultEmails } from "../schedules/result-emails.ts";
import { queueWebhooks } from "../webhooks/deliveries.ts";

declare module "../../platform/rpc/feature.ts" {
  interface Feature {
    /** In the transaction that ends the run. For a run that a person or a token started, all together cost one statement. */
    onRunEnded?(db: Db, run: RunRow): Promise<void>;
    /** In the transaction that opens the gate. */
    onGateOpened?(db: Db, run: RunRow, gate: GateRow): Promise<void>;
  }
}

export async function followUpRun({ db, run }: RunChange): Promise<void> {
  for (const onRunEnded of [queueGrading, queueWebhooks, noticeTrouble, queueResultEmails]) await onRunEnded(db, run);
}

export function followUpGate({ db, run }: RunChange, gate: GateRow): Promise<void> {
  return queueGateEmails(db, run, gate);
}
