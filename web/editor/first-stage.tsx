import { Workflow } from "lucide-react";
import type { ReactNode } from "react";
import { lookOf } from "../kinds/registry.ts";
import { Button } from "../ui/button.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { useDraft } from "./draft/draft-context.ts";
import { placeStage } from "./gestures/place-stage.ts";
import { useEditor } from "./use-editor.ts";
import { useSelect } from "./use-selection.ts";

/** What a canvas with no stages says. Drops go through it. */
export function FirstStage(): ReactNode {
  const editor = useEditor();
  const select = useSelect();
  const isEmpty = useDraft(({ definition }) => definition.stages.length === 0);
  if (!isEmpty) return null;
  return (
    <div className="absolute inset-0 flex [&_button]:pointer-events-auto">
      <EmptyState
        icon={Workflow}
        tone="accent"
        title="Start with a stage"
        action={
          <>
            <Button
              variant="primary"
              icon={lookOf("agent").icon}
              onClick={() => placeStage(editor, { type: "agent" }, { kind: "loose" })}
            >
              Add a first stage
            </Button>
            <Button icon={lookOf("form").icon} onClick={() => select({ kind: "form" })}>
              Design the form
            </Button>
          </>
        }
      >
        Drag one down from the palette. Then drag from the dot beside what it produces to add the next.
      </EmptyState>
    </div>
  );
}
