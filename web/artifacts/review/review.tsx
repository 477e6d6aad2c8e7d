import { useMutation, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { ArtifactDef } from "../../../shared/app/stage.ts";
import type { Artifact, FailedItems, Gate } from "../../../shared/run/run.ts";
import { useActor } from "../../api/session.ts";
import { Button } from "../../ui/button.tsx";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { Input } from "../../ui/input.tsx";
import { Notice } from "../../ui/notice.tsx";
import { formatCount } from "../../ui/quantities.ts";
import { Tabs } from "../../ui/tabs.tsx";
import { useSources } from "./beside-source.tsx";
import { PartReview } from "./part-review.tsx";
import { ReviewHeader } from "./review-header.tsx";
import { artifactsToSend, type ReviewPart, type ReviewPort, reviewParts } from "./review-parts.ts";
import { countRows, NO_EDITS } from "./table-edits.ts";
import { type ReviewWork, useReviewWork } from "./use-review-work.ts";

interface ReviewAnswer {
  action: "approved" | "rejected";
  response?: string;
  artifacts?: Record<string, string>;
}

interface ReviewProps {
  gate: Gate;
  ports: readonly ReviewPort[];
  writes: readonly ArtifactDef[];
  sources: readonly Artifact[];
  failures: readonly FailedItems[];
  /** What it rejects with is shown here, and the edits are kept. */
  onAnswer: (answer: ReviewAnswer) => Promise<unknown>;
}

/** Fills a flex column. */
export function Review(props: ReviewProps): ReactNode {
  return <GateReview key={props.gate.id} {...props} />;
}

function approveLabel(parts: ReviewPart[], work: ReviewWork): string {
  const counts = parts.flatMap((part) => {
    if (part.kind !== "port" || part.artifact.rows === null) return [];
    const { kept, added } = countRows(part.artifact.rows, work.tables[part.key] ?? NO_EDITS);
    return [kept + added];
  });
  const total = counts.reduce((sum, count) => sum + count, 0);
  return counts.length > 0 ? `Approve ${formatCount(total, "row")} and continue` : "Approve and continue";
}

function GateReview({ gate, ports, writes, sources: files, failures, onAnswer }: ReviewProps): ReactNode {
  const queries = useQueryClient();
  const { work, change, isStored, forget } = useReviewWork(useActor().id, gate.id);
  const sources = useSources(files, failures);
  const parts = reviewParts(ports, writes);
  const [chosen, setChosen] = useState<string>();
  const part = parts.find(({ key }) => key === chosen) ?? parts[0];
  const message = gate.message || "Check this before the run goes on.";

  const answer = useMutation({
    meta: { inline: true },
    async mutationFn(action: ReviewAnswer["action"]) {
      const artifacts = action === "approved" ? await artifactsToSend(parts, work, queries) : undefined;
      await onAnswer({ action, response: work.note.trim() || undefined, artifacts });
      forget();
    },
  });

  const body = part ? (
    <PartReview key={part.key} part={part} message={message} work={work} sources={sources} onChange={change} />
  ) : (
    <ReviewHeader message={message} />
  );
  return (
    <section aria-label="Review" className="flex min-h-0 min-w-0 flex-1 flex-col bg-surface">
      {part && parts.length > 1 ? (
        <Tabs
          label="Things to review"
          tabs={parts.map(({ key, label }) => ({ value: key, label }))}
          value={part.key}
          onChange={setChosen}
          className="flex-1"
        >
          {body}
        </Tabs>
      ) : (
        body
      )}
      <footer className="mt-auto flex shrink-0 flex-col gap-2 border-t px-4 py-3">
        {!isStored && (
          <Notice tone="warning">
            These edits are too large to survive a reload. Keep this page open until you answer.
          </Notice>
        )}
        {answer.error && (
          <div className="max-h-36 overflow-y-auto">
            <ErrorNotice error={answer.error} />
          </div>
        )}
        <div className="flex flex-wrap justify-end gap-2">
          <Input
            aria-label="Note"
            placeholder="Add a note"
            value={work.note}
            onChange={(event) => change({ note: event.target.value })}
            className="min-h-7.5 flex-1 basis-72"
          />
          <div className="flex gap-2">
            <Button
              disabled={answer.isPending}
              busy={answer.isPending && answer.variables === "rejected"}
              onClick={() => answer.mutate("rejected")}
            >
              Reject
            </Button>
            <Button
              variant="primary"
              disabled={answer.isPending}
              busy={answer.isPending && answer.variables === "approved"}
              onClick={() => answer.mutate("approved")}
            >
              {approveLabel(parts, work)}
            </Button>
          </div>
        </div>
      </footer>
    </section>
  );
}
