import { type ReactNode, useState } from "react";
import { impersonal } from "../../../shared/connects/impersonal.ts";
import type { IntegrationView } from "../../../shared/connects/integration.ts";
import { useAuthorize } from "../../connects/use-authorize.ts";
import type { SharedRef } from "../../connects/use-connects.ts";
import { Checkbox } from "../../ui/checkbox.tsx";
import { Dialog } from "../../ui/dialog.tsx";

interface PermissionsDialogProps {
  provider: IntegrationView;
  shared?: SharedRef;
  onClose: () => void;
}

export function PermissionsDialog({ provider, shared, onClose }: PermissionsDialogProps): ReactNode {
  const { id, name, connect, permissions } = provider;
  const { authorize, busy } = useAuthorize(shared);
  const [chosen, setChosen] = useState(
    connect && !connect.pasted ? connect.permissions : permissions.slice(0, 1).map((first) => first.id),
  );
  return (
    <Dialog
      title={`Authorize ${(shared ?? provider).name}`}
      description={
        shared
          ? `At ${name}, sign in to the account that is to be shared, which need not be your own. Each App gets only the part of this that you grant it.`
          : "Choose only what you need now. An App that needs more will ask you."
      }
      onClose={onClose}
      onSubmit={async () => (await authorize(id, chosen)) && onClose()}
      submit={{ label: `Continue to ${name}`, busy, disabled: chosen.length === 0 }}
    >
      <div className="flex flex-col gap-2.5">
        {permissions.map((permission) => (
          <Checkbox
            key={permission.id}
            label={shared ? impersonal(permission.label) : permission.label}
            checked={chosen.includes(permission.id)}
            onChange={(wanted) =>
              setChosen(wanted ? [...chosen, permission.id] : chosen.filter((other) => other !== permission.id))
            }
          />
        ))}
      </div>
    </Dialog>
  );
}
