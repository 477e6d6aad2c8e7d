import type { ReactNode } from "react";
import { Button } from "../ui/button.tsx";
import { CopyField } from "../ui/copy-field.tsx";
import { Dialog } from "../ui/dialog.tsx";

export function SecretDialog({ secret, onClose }: { secret: string; onClose: () => void }): ReactNode {
  return (
    <Dialog
      shownOnce
      title="The webhook’s signing secret"
      description="With it, the receiver can check that a request came from here, using any Standard Webhooks library. It is not shown again."
      onClose={onClose}
      actions={<Button onClick={onClose}>Done</Button>}
    >
      <CopyField label="Signing secret" text={secret} variant="primary" />
    </Dialog>
  );
}
