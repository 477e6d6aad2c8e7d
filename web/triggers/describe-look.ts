import type { LookReport } from "../../shared/triggers/trigger.ts";
import { formatCount, joinFacts } from "../ui/quantities.ts";

export function describeLook({ started, filtered, kept, marked_seen, error }: LookReport): string {
  const found = joinFacts(
    started > 0 && `${formatCount(started, "run")} started`,
    filtered > 0 && `${formatCount(filtered, "event")} filtered out`,
    kept > 0 && `${formatCount(kept, "event")} kept`,
    marked_seen > 0 && `${formatCount(marked_seen, "item")} marked as seen`,
  );
  return found || (error ? "The look failed." : "Nothing new.");
}
