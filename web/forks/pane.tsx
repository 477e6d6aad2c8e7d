import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { LIMITS } from "../../shared/limits.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { Textarea } from "../ui/input.tsx";
import { Labelled } from "../ui/labelled.tsx";

interface PaneHeaderProps {
  title: ReactNode;
  description: ReactNode;
  actions?: ReactNode;
  /** Notes and notices, below the title. */
  children?: ReactNode;
}

/** Says what the difference below it is, and what can be done with it. */
export function PaneHeader({ title, description, actions, children }: PaneHeaderProps): ReactNode {
  return (
    <div className="flex shrink-0 flex-col gap-2.5 border-b px-4 py-3">
      <div className="flex flex-wrap items-center gap-2">
        <div className="wrap-anywhere min-w-0 flex-1 basis-64">
          <h2 className="flex items-center gap-2 font-semibold text-md">{title}</h2>
          <p className="text-muted">{description}</p>
        </div>
        {actions}
      </div>
      {children}
    </div>
  );
}

interface NoteDialogProps {
  title: string;
  description: string;
  action: string;
  initialNote?: string;
  onSend: (note: string) => Promise<unknown>;
  onClose: () => void;
}

/** Asks for a few words to the other side, which may be left out. */
export function NoteDialog({ action, initialNote = "", onSend, ...dialog }: NoteDialogProps): ReactNode {
  const [note, setNote] = useState(initialNote);
  const send = useMutation({ meta: { inline: true }, mutationFn: onSend, onSuccess: dialog.onClose });
  return (
    <Dialog
      {...dialog}
      onSubmit={() => send.mutate(note)}
      actions={
        <Button type="submit" variant="primary" busy={send.isPending}>
          {action}
        </Button>
      }
    >
      <Labelled label="Note" aside="Optional">
        <Textarea value={note} maxLength={LIMITS.proposalNote} onChange={(event) => setNote(event.target.value)} />
      </Labelled>
      <ErrorNotice error={send.error} />
    </Dialog>
  );
}
