import type { ReactNode } from "react";
import type { Outputs } from "../../api/trpc.ts";
import { Dialog } from "../../ui/dialog.tsx";
import { formatCount } from "../../ui/quantities.ts";

export type Rejection = NonNullable<Outputs["gates"]["get"]["rejection"]>;

const ENDS = {
  item: "leaves out only this item",
  stage: "ends this stage for all its items",
  run: "stops the whole run",
};

export function describeRejection({ ends, withdraws }: Rejection): string {
  const others = withdraws > 0 ? `, and withdraws ${formatCount(withdraws, "other open review")}` : "";
  return `Rejecting ${ENDS[ends]}${others}.`;
}

interface ConfirmRejectionProps {
  rejection: Rejection;
  onReject: () => void;
  onClose: () => void;
}

export function ConfirmRejection({ rejection, onReject, onClose }: ConfirmRejectionProps): ReactNode {
  return (
    <Dialog
      title={`Reject, and stop the ${rejection.ends}?`}
      description={describeRejection(rejection)}
      submit={{ label: "Reject and stop", variant: "danger" }}
      onClose={onClose}
      onSubmit={() => {
        onClose();
        onReject();
      }}
    />
  );
}
