import type { ReactNode } from "react";
import { Button } from "./button.tsx";
import { CopyField } from "./copy-field.tsx";
import { Dialog } from "./dialog.tsx";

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
