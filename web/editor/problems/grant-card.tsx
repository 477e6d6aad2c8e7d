import { useQueryClient } from "@tanstack/react-query";
import { TriangleAlert } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import type { AppConnect } from "../../../shared/connects/shared-connect.ts";
import { useTRPC } from "../../api/trpc.ts";
import { AskButton } from "../../connects/ask-button.tsx";
import { Popover } from "../../ui/popover.tsx";
import { useDraft, useDraftActions } from "../draft/draft-context.ts";

const AFTER_TYPING_MS = 700;

/** Says, as the draft is edited, what it wants beyond the grants of its shared connects. */
export function GrantCard({ entries }: { entries: AppConnect[] }): ReactNode {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const { flush } = useDraftActions();
  const content = useDraft((draft) => draft.content);
  // The server judges by its own copy of the draft.
  useEffect(() => {
    const ask = (): Promise<void> => queryClient.invalidateQueries(trpc.sharedConnects.ofApp.pathFilter());
    const timer = setTimeout(() => flush().then(ask, () => undefined), AFTER_TYPING_MS);
    return () => clearTimeout(timer);
  }, [content, flush, queryClient, trpc]);

  const outgrown = entries.flatMap(({ provider, grant }) => {
    const wanted = grant ? [...grant.wants_more, ...grant.draft_wants_more] : [];
    return grant && wanted.length > 0 ? { provider, grant, wanted } : [];
  });
  const trigger = (
    <button type="button" className="floating pointer-events-auto flex h-9.5 items-center gap-2 px-3 font-semibold">
      <TriangleAlert size={15} className="text-warning" /> Needs a new grant
    </button>
  );
  return (
    <div aria-live="polite">
      {outgrown.length > 0 && (
        <Popover trigger={trigger} label="Needs a new grant" align="start" className="flex w-88 flex-col gap-4 p-3">
          {outgrown.map(({ provider, grant, wanted }) => (
            <div key={provider.id} className="wrap-anywhere flex flex-col items-start gap-2">
              <p className="font-semibold">
                {grant.draft_wants_more.length > 0 ? "The draft" : "The saved App"} wants more than the grant of “
                {grant.name}” covers
              </p>
              <ul className="list-disc pl-4">
                {wanted.map((words) => (
                  <li key={words}>{words}</li>
                ))}
              </ul>
              <p className="text-muted">Until an admin grants that, it cannot run with this shared connect.</p>
              <AskButton providerId={provider.id} isRenewal />
            </div>
          ))}
        </Popover>
      )}
    </div>
  );
}
