import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { Link, useParams, useSearch } from "@tanstack/react-router";
import { FlaskConical, Square } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { runReference } from "../../shared/run/run-title.ts";
import { type Outputs, useTRPC } from "../api/trpc.ts";
import { testedIn } from "../editor/trial/use-trial-address.ts";
import { Button } from "../ui/button.tsx";
import { describeMoment } from "../ui/moment.tsx";
import { joinFacts } from "../ui/quantities.ts";
import { Spinner } from "../ui/spinner.tsx";

/** A test is listed a moment before its drawer opens, and a replaced one a moment after. Neither should flash by. */
const GRACE_MS = 800;

/** The reader's test runs that are going on out of sight, on whichever page they are. */
export function TestsUnderWay(): ReactNode {
  const tests = useQuery(useTRPC().trials.underWay.queryOptions()).data ?? [];
  const inDrawer = useSearch({ strict: false, select: ({ run }) => run });
  const onPage = useParams({ strict: false, select: ({ runId }) => runId });
  const unseen = tests.filter(({ id }) => id !== inDrawer && id !== onPage);
  return (
    <div role="status" aria-label="Tests under way" className="max-h-32 shrink-0 overflow-y-auto empty:hidden">
      {unseen.map((test) => (
        <TestUnderWay key={test.id} test={test} />
      ))}
    </div>
  );
}

function TestUnderWay({ test }: { test: Outputs["trials"]["underWay"][number] }): ReactNode {
  const { id, app_id, app_name, waiting, dry_run, created_at } = test;
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const stop = useMutation(
    trpc.runs.cancel.mutationOptions({
      onSettled: () => queryClient.invalidateQueries(trpc.trials.underWay.pathFilter()),
    }),
  );
  const [isDue, setDue] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setDue(true), GRACE_MS);
    return () => clearTimeout(timer);
  }, []);
  if (!isDue) return null;
  return (
    <div className="flex items-center gap-2 border-b bg-info-soft px-4 py-1 text-info">
      {waiting ? <FlaskConical size={14} /> : <Spinner />}
      <p className="wrap-anywhere min-w-0 flex-1">
        Your test of <strong className="font-semibold">{app_name}</strong>{" "}
        {waiting ? "is waiting for an answer" : "is still running"}
        {!dry_run && ", and sends for real"}.
        <span className="ml-2 text-sm">{joinFacts(runReference(id), `started ${describeMoment(created_at)}`)}</span>
      </p>
      <Button asChild size="sm" className="text-ink">
        <Link to="/apps/$appId/design" params={{ appId: app_id }} search={{ run: id, tested: testedIn(id) }}>
          Show the test
        </Link>
      </Button>
      <Button size="sm" icon={Square} className="text-ink" busy={stop.isPending} onClick={() => stop.mutate({ id })}>
        Stop
      </Button>
    </div>
  );
}
