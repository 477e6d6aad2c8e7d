import type { ReactNode } from "react";
import type { Field } from "../../../shared/app/field.ts";
import { newUid } from "../../../shared/app/ids.ts";
import { addField } from "../../../shared/change/gestures/fields.ts";
import { updateField } from "../../../shared/change/update.ts";
import { StarterPanel } from "../../triggers/starter-panel.tsx";
import type { TriggerDraft } from "../../triggers/trigger-draft.ts";
import { useDraft } from "../draft/draft-context.ts";
import { useTrials } from "../trial/trial-context.ts";
import { useEditor } from "../use-editor.ts";

/** The panel of a trigger or a schedule, with the draft's form to fill and to add to. */
export function DraftStarterPanel({ starter }: { starter: string }): ReactNode {
  const { draft, select } = useEditor();
  const { start, starting } = useTrials();
  const lent: TriggerDraft = {
    fields: useDraft(({ content }) => content.input_schema),
    flush: draft.flush,
    addField({ type, label, multiple }): Field | undefined {
      const uid = newUid();
      // A new file field asks for a table, and what is attached to an event may be anything.
      draft.edit((definition) =>
        updateField(addField(uid, type, label)(definition), uid, (field) =>
          field.type === "file" ? { ...field, format: undefined, multiple } : field,
        ),
      );
      return draft.current().input_schema.find((field) => field.uid === uid);
    },
    test: (input) => start({ kind: "app" }, input),
    isStartingTest: starting !== undefined,
  };
  return <StarterPanel starter={starter} draft={lent} onPick={(key) => select(key ? [key] : [])} />;
}
