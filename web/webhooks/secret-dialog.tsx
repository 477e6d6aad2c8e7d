import type { ReactNode } from "react";
import { ShownOnceDialog } from "../ui/shown-once-dialog.tsx";

export function SecretDialog(props: { secret: string; onClose: () => void }): ReactNode {
  return (
    <ShownOnceDialog
      {...props}
      title="The webhook’s signing secret"
      description="With it, the receiver can check that a request came from here, using any Standard Webhooks library. It is not shown again."
      label="Signing secret"
    />
  );
}
