import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { StageOf } from "../../../shared/app/stage.ts";
import { useTRPC, useTRPCClient } from "../../api/trpc.ts";
import { useDraft, useDraftSession } from "../../editor/draft/draft-context.ts";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { Spinner } from "../../ui/spinner.tsx";

export function GoalPreview({ stage }: { stage: StageOf<"agent"> }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  if (!stage.goal.includes("{{")) return null;
  return (
    <div className="-mt-1.5 flex flex-col gap-1.5">
      <button
        type="button"
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
        className="group flex items-center gap-1 self-start rounded-sm text-muted text-sm hover:text-ink"
      >
        <ChevronRight size={13} className="transition-transform group-aria-expanded:rotate-90" />
        Preview with the last test's values
      </button>
      {isOpen && <RenderedGoal key={stage.uid} stage={stage} />}
    </div>
  );
}

/** The server renders it, with the engine's own code, so no table has to come to the browser. */
function RenderedGoal({ stage }: { stage: StageOf<"agent"> }): ReactNode {
  const client = useTRPCClient();
  const request = { app_id: useDraftSession().appId, stage_uid: stage.uid };
  const { data, error } = useQuery({
    queryKey: [...useTRPC().trials.goal.queryKey(request), stage.goal, stage.artifact_inputs, stage.for_each],
    queryFn: ({ signal }) => client.trials.goal.query(request, { signal }),
    enabled: useDraft(({ sync }) => sync === "saved"),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  if (error) return <ErrorNotice error={error} />;
  if (!data) return <Spinner />;
  if (data.kind === "untried") return <Note>Try the App or test a stage, and its values appear here.</Note>;
  if (data.kind === "unreadable") return <Note>The preview comes back once the goal's braces are mended.</Note>;
  return (
    <>
      <section
        aria-label="Goal preview"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
        className="wrap-anywhere max-h-60 overflow-y-auto whitespace-pre-wrap rounded-md bg-canvas px-2.5 py-2"
      >
        {data.text}
      </section>
      {data.missing.length > 0 && <Note>No value yet for {data.missing.join(", ")}. Test this stage to get one.</Note>}
      {stage.for_each && !data.missing.includes(stage.for_each.over) && <Note>Shown for the first item.</Note>}
    </>
  );
}

function Note({ children }: { children: ReactNode }): ReactNode {
  return <p className="text-muted text-sm">{children}</p>;
}
