import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { FlaskConical } from "lucide-react";
import type { ReactNode } from "react";
import type { CheckedEdition } from "../../shared/checks/check-run.ts";
import { useApp } from "../api/app.ts";
import { useTRPC } from "../api/trpc.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { CheckBadge } from "./check-badge.tsx";
import { useCheckSummaries } from "./use-check-summaries.ts";

interface ChecksLineProps {
  edition: CheckedEdition;
  /** The version that it would replace. */
  from: number;
  /** False while the server lacks some of the draft's edits. */
  enabled?: boolean;
  canRun: boolean;
  onLeave: () => void;
  /** Shown in its place for an App with no examples. */
  children?: ReactNode;
}

/** For an editor: how an edition did with the draft's examples, and the button that runs them. */
export function ChecksLine({ edition, from, enabled = true, canRun, onLeave, children }: ChecksLineProps): ReactNode {
  const { id, version: latest } = useApp();
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const isDraft = edition === "draft";
  const examples = useQuery(
    trpc.examples.choices.queryOptions({ app_id: id, version: "draft" }, { enabled, staleTime: 0 }),
  );
  const summaryOf = useCheckSummaries(id, isDraft ? 1 : Math.max(1, latest - edition + 1), enabled);
  const run = useMutation(
    trpc.checks.run.mutationOptions({ onSuccess: () => queryClient.invalidateQueries(trpc.checks.pathFilter()) }),
  );
  if (!examples.data) return null;
  if (examples.data.length === 0) return children;

  const [own, before] = [summaryOf(edition), from !== edition && summaryOf(from)];
  return (
    <section aria-label="Checks" className="flex flex-wrap items-center gap-2 rounded-lg border px-3 py-2">
      <FlaskConical size={14} className="text-muted" />
      <span role="status" className="flex items-center gap-2">
        {isDraft ? "Draft" : `v${edition}`} {own ? <CheckBadge summary={own} /> : <Badge>Not checked</Badge>}
      </span>
      {before && (
        <span className="ml-2 flex items-center gap-2">
          v{from} <CheckBadge summary={before} />
        </span>
      )}
      <Link
        to="/apps/$appId/checks"
        params={{ appId: id }}
        search={{ from, to: edition }}
        onClick={onLeave}
        className="link ml-auto"
      >
        Compare outputs
      </Link>
      {(!own || own.outdated || own.could_not_run > 0) && (
        <Button
          size="sm"
          busy={run.isPending}
          disabled={!canRun}
          onClick={() => run.mutate({ id, version: edition, examples_from: isDraft ? undefined : "draft" })}
        >
          {isDraft ? "Check the draft" : `Check v${edition}`}
        </Button>
      )}
    </section>
  );
}
