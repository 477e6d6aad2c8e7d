import type { ReactNode } from "react";
import { Button } from "../ui/button.tsx";
import { CopyField } from "../ui/copy-field.tsx";
import { Dialog } from "../ui/dialog.tsx";

interface ShownOnceDialogProps {
  title: string;
  description: string;
  label: string;
  secret: string;
  onClose: () => void;
}

/** Hands over a token or link that the server cannot show again. */
export function ShownOnceDialog({ label, secret, ...dialog }: ShownOnceDialogProps): ReactNode {
  return (
    <Dialog shownOnce {...dialog} actions={<Button onClick={dialog.onClose}>Done</Button>}>
      <CopyField label={label} text={secret} variant="primary" />
    </Dialog>
  );
}
