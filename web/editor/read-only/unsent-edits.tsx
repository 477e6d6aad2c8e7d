import { Check, Copy } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import type { Edit } from "../../../shared/change/draft-protocol.ts";
import { useActor } from "../../api/session.ts";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { Textarea } from "../../ui/input.tsx";
import { Outbox } from "../draft/outbox.ts";
import { editsAsText } from "./edits-as-text.ts";

interface UnsentEditsProps {
  edits: readonly Edit[];
  /** Gives the edits' stages and fields their names. */
  definition?: AppDefinition;
  /** What becomes of them. */
  outlook?: string;
  onDelete?: () => void;
}

/** The way to take along what the server never stored. Nothing if that is only moves. */
export function UnsentEdits({
  edits,
  definition,
  outlook = "This browser keeps them, and sends them once you can edit again.",
  onDelete,
}: UnsentEditsProps): ReactNode {
  const [open, setOpen] = useState(false);
  const [isCopied, setCopied] = useState(false);
  const text = editsAsText(edits, definition);
  if (text === "") return null;
  return (
    <>
      <Button size="sm" className="text-ink" icon={Copy} onClick={() => setOpen(true)}>
        Copy unsaved edits
      </Button>
      {open && (
        <Dialog
          wide
          title="Your unsaved edits"
          description={`These never reached the draft. ${outlook}`}
          onClose={() => setOpen(false)}
          actions={
            <>
              {onDelete && (
                <Button variant="ghost" className="mr-auto" onClick={onDelete}>
                  Delete them
                </Button>
              )}
              <Button onClick={() => setOpen(false)}>Done</Button>
              {/* A page served over plain HTTP to another machine has no clipboard. */}
              {isSecureContext && (
                <Button
                  variant="primary"
                  icon={isCopied ? Check : Copy}
                  onClick={() => navigator.clipboard.writeText(text).then(() => setCopied(true))}
                >
                  {isCopied ? "Copied" : "Copy"}
                </Button>
              )}
            </>
          }
        >
          <Textarea
            readOnly
            aria-label="Unsaved edits"
            rows={12}
            value={text}
            onFocus={({ target }) => target.select()}
          />
        </Dialog>
      )}
    </>
  );
}

/** The same, for what an earlier tab left in this browser. */
export function LeftEdits({ appId, definition }: { appId: string; definition?: AppDefinition }): ReactNode {
  const outbox = new Outbox(localStorage, { userId: useActor().id, appId }, () => {});
  const [edits, setEdits] = useState(() => outbox.all());
  function deleteAll(): void {
    for (const { id } of edits) outbox.remove(id);
    setEdits([]);
  }
  return <UnsentEdits edits={edits} definition={definition} onDelete={deleteAll} />;
}
