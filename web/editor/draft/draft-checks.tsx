import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { FlaskConical } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { useTRPC } from "../../api/trpc.ts";
import { CheckBadge } from "../../examples/check-badge.tsx";
import { useCheckSummaries } from "../../examples/use-check-summaries.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { useDraft, useDraftSession } from "./draft-context.ts";

/** How the draft did in its checks, beside the version that it would replace. Nothing for an App with no examples. */
export function DraftChecks({ canRun, onLeave }: { canRun: boolean; onLeave: () => void }): ReactNode {
  const { appId, actions } = useDraftSession();
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const version = useDraft((draft) => draft.baseVersion);
  const content = useDraft((draft) => draft.content);
  // The server judges by its own copy of the draft, so it is asked only once it has every edit.
  const [sent, setSent] = useState<typeof content>();
  useEffect(() => {
    actions.flush().then(
      () => setSent(content),
      () => undefined,
    );
  }, [actions, content]);
  const isSent = sent === content;
  const examples = useQuery(
    trpc.examples.choices.queryOptions({ app_id: appId, version: "draft" }, { enabled: isSent, staleTime: 0 }),
  );
  const summaryOf = useCheckSummaries(appId, 1, isSent);
  const run = useMutation(
    trpc.checks.run.mutationOptions({ onSuccess: () => queryClient.invalidateQueries(trpc.checks.pathFilter()) }),
  );
  if (!examples.data?.length) return null;

  const [draft, saved] = [summaryOf("draft"), summaryOf(version)];
  return (
    <section aria-label="Checks" className="flex flex-wrap items-center gap-2 rounded-lg border px-3 py-2">
      <FlaskConical size={14} className="text-muted" />
      <span role="status" className="flex items-center gap-2">
        Draft {draft ? <CheckBadge summary={draft} /> : <Badge>Not checked</Badge>}
      </span>
      {saved && (
        <span className="ml-2 flex items-center gap-2">
          v{version} <CheckBadge summary={saved} />
        </span>
      )}
      <Link
        to="/apps/$appId/checks"
        params={{ appId }}
        search={{ from: version, to: "draft" }}
        onClick={onLeave}
        className="link ml-auto"
      >
        Compare outputs
      </Link>
      {(!draft || draft.outdated || draft.could_not_run > 0) && (
        <Button
          size="sm"
          busy={run.isPending}
          disabled={!canRun}
          onClick={() => run.mutate({ id: appId, version: "draft" })}
        >
          Check the draft
        </Button>
      )}
    </section>
  );
}
