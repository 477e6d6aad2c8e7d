import { z } from "zod";
import { type Json, parseJsonText } from "../../../shared/json.ts";
import { pathOf } from "../../../shared/run/path.ts";
import { callbackAddress, findWaitEnd, storeWaitEnds, waitSubject } from "../wait-ends.ts";
import type { WaitRequest } from "./context.ts";
import { Suspension } from "./interruptions.ts";
import type { Attempt } from "./stage-run.ts";

/** No process waits: the stage is suspended until its time, or until a callback or a person ends the wait. */
export async function waitOut(
  { stageRun, unit, journal }: Attempt,
  request: WaitRequest,
): Promise<{ event: Json } | undefined> {
  const { run, lease, definition, owner, record } = stageRun;
  const path = pathOf(stageRun.path, unit.item);
  const isFirstPass = stageRun.isFirstPass(unit.item);
  const deadline = await journal.step(
    "wait",
    z.number().nullable(),
    async () => {
      const value = request.deadline(Date.now());
      const address = request.callback ? callbackAddress(owner.parts.origin, run, definition, path) : null;
      return {
        value,
        trace: [{ kind: "wait", until: value === null ? null : new Date(value).toISOString(), address }],
      };
    },
    { isLocal: true },
  );
  const isOver = deadline !== null && deadline <= Date.now();
  // A dry run has sent the address to nobody.
  const cause = isOver ? "time" : run.is_test || run.dry_run ? "test" : undefined;
  const stored = await lease.read(async (db) => {
    // From here on a callback is refused, or else it has come just in time.
    if (cause && request.callback) await storeWaitEnds(db, run.id, [path], { cause, decided_by: null, event: null });
    return request.callback || !isFirstPass ? findWaitEnd(db, run.id, path) : undefined;
  });
  const end = stored ?? (cause && { cause, decided_by: null, event: null });
  if (!end) throw new Suspension([waitSubject(path)], { wakeAt: deadline });
  const trace = [{ kind: "wait_ended", cause: end.cause, by: end.decided_by } as const];
  await journal.step("wait_ended", z.null(), async () => ({ value: null, trace }), { isLocal: true });
  if (request.callback) record.addFacts(stageRun.path, { timed_out: end.event === null });
  return end.event === null ? undefined : { event: parseJsonText(end.event) };
}
