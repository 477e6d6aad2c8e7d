import { useMutation } from "@tanstack/react-query";
import { lazy, type ReactNode, Suspense, useState } from "react";
import { type Inputs, type Outputs, useTRPCClient } from "../api/trpc.ts";

const LossesDialog = lazy(async () => ({ default: (await import("./losses-dialog.tsx")).LossesDialog }));

export type Losses = Outputs["apps"]["checkAccess"]["losses"];

export interface AccessChange {
  planned: Inputs["apps"]["checkAccess"];
  make(): Promise<unknown>;
  question: string;
  /** What the button says. */
  action: string;
  /** Why it cannot be undone. With this, it asks even when nothing breaks. */
  caution?: string;
}

interface AccessChanger {
  /** Makes the change at once if it breaks nothing. Otherwise it first says what would break. */
  propose(change: AccessChange): void;
  busy: boolean;
  dialog: ReactNode;
}

export function useAccessChange(): AccessChanger {
  const client = useTRPCClient();
  const [asked, setAsked] = useState<{ change: AccessChange; losses: Losses }>();
  const check = useMutation({
    async mutationFn(change: AccessChange) {
      const { losses } = await client.apps.checkAccess.mutate(change.planned);
      if (losses.length > 0 || change.caution) setAsked({ change, losses });
      else await change.make();
    },
  });
  return {
    propose: (change) => !check.isPending && check.mutate(change),
    busy: check.isPending,
    dialog: asked && (
      <Suspense>
        <LossesDialog {...asked} onClose={() => setAsked(undefined)} />
      </Suspense>
    ),
  };
}
