import { useQuery } from "@tanstack/react-query";
import { lazyRouteComponent } from "@tanstack/react-router";
import { Users } from "lucide-react";
import { type ReactNode, Suspense, useState } from "react";
import type { Gate } from "../../../shared/run/run.ts";
import { type Outputs, useTRPC } from "../../api/trpc.ts";
import { Button } from "../../ui/button.tsx";
import { describeMoment } from "../../ui/moment.tsx";

const PassOnDialog = lazyRouteComponent(() => import("./pass-on-dialog.tsx"), "PassOnDialog");

type Reviewers = Outputs["reviewers"]["get"];

const ALL_OF = new Intl.ListFormat("en-GB");

const STAND_INS = {
  heir: "Someone stands in for a reviewer who was removed.",
  editors: "As no reviewer can answer, it went to the App’s editors.",
  admins: "As no reviewer can answer, it went to the admins.",
  nobody: "",
};

function describeReviewers({ named, stand_in, passes, next_pass, is_own_work }: Reviewers): string {
  const last = passes.at(-1);
  return [
    named.length > 0 && last?.keep !== false && `For ${ALL_OF.format(named)}.`,
    stand_in && STAND_INS[stand_in],
    last &&
      `${last.by ? `${last.by} passed it` : "Not answered in time, it passed"} on to ${ALL_OF.format(last.to)} ${describeMoment(last.at)}.`,
    next_pass && `It also goes to ${ALL_OF.format(next_pass.to)} ${describeMoment(next_pass.at)}.`,
    is_own_work && stand_in !== "nobody" && "You may not review a run that you started.",
  ]
    .filter(Boolean)
    .join(" ");
}

/** Whom a waiting review is for, how it came to them, and the way to pass it on. */
export function GateReviewers({ gate }: { gate: Gate }): ReactNode {
  const { data } = useQuery(useTRPC().reviewers.get.queryOptions({ id: gate.execution_id, gate: gate.id }));
  const [isPassing, setPassing] = useState(false);
  return (
    <div className="flex min-h-9.5 shrink-0 items-center gap-2 border-b px-4 py-1.5 text-muted text-sm">
      <Users size={13} />
      <p className="wrap-anywhere min-w-0 flex-1">{data && (describeReviewers(data) || unnamed(data))}</p>
      {data && data.may_pass_to.length > 0 && (
        <Button size="sm" onClick={() => setPassing(true)}>
          Pass on…
        </Button>
      )}
      <Suspense>
        {data && isPassing && <PassOnDialog gate={gate} reviewers={data} onClose={() => setPassing(false)} />}
      </Suspense>
    </div>
  );
}

function unnamed({ stand_in }: Reviewers): string {
  return stand_in === "nobody"
    ? "Its reviewers have been removed."
    : "It names no reviewer, so it is for whoever the run belongs to.";
}
