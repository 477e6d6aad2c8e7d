import { useQuery } from "@tanstack/react-query";
import { Link, useSearch } from "@tanstack/react-router";
import { RotateCcw } from "lucide-react";
import type { ReactNode } from "react";
import { graphOf } from "../../../shared/app/graph.ts";
import { sourcesOf } from "../../../shared/app/stage.ts";
import type { Artifact } from "../../../shared/run/run.ts";
import { useTRPC } from "../../api/trpc.ts";
import { Button } from "../../ui/button.tsx";

export function RerunFailed({ runId }: { runId: string }): ReactNode {
  const { tested } = useSearch({ strict: false });
  const run = useQuery(useTRPC().runs.get.queryOptions({ id: runId })).data;
  const stage = run?.error?.stage_id;
  // A test of one stage is run again in its drawer. A re-run would take in the stages after it, finished or not.
  if (tested && run?.is_test) return null;
  return (
    run &&
    stage && (
      <RerunLink appId={run.app_id} runId={runId} search={{ rerun: stage }} label="Re-run from the failed stage" />
    )
  );
}

/** Offered when a later stage takes the artifact. */
export function RerunWithRevision({
  appId,
  runId,
  revision,
}: {
  appId: string;
  runId: string;
  revision: Artifact;
}): ReactNode {
  const definition = useQuery(useTRPC().runs.definition.queryOptions({ id: runId }, { staleTime: "static" })).data;
  const source = `${revision.stage_id}.${revision.def_id}`;
  const next =
    definition && graphOf(definition).order.find((stage) => stage.artifact_inputs.flatMap(sourcesOf).includes(source));
  const search = next && { rerun: next.id, revision: revision.id };
  return search && <RerunLink appId={appId} runId={runId} search={search} label="Re-run with this revision" />;
}

interface RerunLinkProps {
  appId: string;
  runId: string;
  search: { rerun: string; revision?: string };
  label: string;
}

function RerunLink({ search, label, ...params }: RerunLinkProps): ReactNode {
  return (
    <Button asChild icon={RotateCcw} className="self-start">
      <Link to="/apps/$appId/runs/$runId" params={params} search={search}>
        {label}
      </Link>
    </Button>
  );
}
