import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { applyPatch } from "../../../shared/change/apply-patch.ts";
import { Button } from "../../ui/button.tsx";
import { UnsentEdits } from "../read-only/unsent-edits.tsx";
import { useDraft, useDraftActions } from "./draft-context.ts";
import type { RefusedEdit } from "./outbox.ts";

/** Shown while this browser holds writing that the draft did not take, as in a stage that was removed meanwhile. */
export function RefusedBanner(): ReactNode {
  const edits = useDraft((draft) => draft.refused);
  return edits.length > 0 && <KeptWriting edits={edits} />;
}

function KeptWriting({ edits }: { edits: readonly RefusedEdit[] }): ReactNode {
  const base = useDraft((draft) => draft.base);
  const structure = useDraft((draft) => draft.structure);
  const { retryRefused, dropRefused } = useDraftActions();
  const fitsAgain = edits.some(({ patch }) => applyPatch(structure, patch).ok);
  return (
    <div role="alert" className="flex flex-wrap items-center gap-2 border-b bg-warning-soft px-4 py-1.5 text-warning">
      <TriangleAlert size={14} className="shrink-0" />
      <p className="min-w-48 flex-1">
        <b className="font-semibold">Some of your writing was not stored.</b> {edits.at(-1)?.refusal}
      </p>
      {fitsAgain && (
        <Button size="sm" className="text-ink" onClick={retryRefused}>
          Put it back
        </Button>
      )}
      <UnsentEdits
        edits={edits}
        definition={base}
        outlook="This browser keeps them until you delete them."
        onDelete={dropRefused}
      />
    </div>
  );
}
