import { lazy, type ReactNode, Suspense, useState } from "react";
import type { Fix, ShareFix } from "../../../shared/app/problem.ts";
import { useShareFix } from "../../share/use-share-fix.ts";
import { useDraftActions } from "../draft/draft-context.ts";
import { loadGestures } from "../gestures/on-demand.ts";
import { fixLabel } from "./problem-message.tsx";

const VariableDialog = lazy(async () => ({
  default: (await import("../../settings/variables/variable-dialog.tsx")).VariableDialog,
}));

interface FixesProps {
  fix: Fix;
  /** Draws the button for one. */
  children: (label: string, apply: () => void) => ReactNode;
}

/** The remedies of a problem. A missing variable may have two, and adding it takes a value. */
export function Fixes({ fix, children }: FixesProps): ReactNode {
  const { edit } = useDraftActions();
  const [adding, setAdding] = useState<string>();
  if (fix.kind === "share") return <Share fix={fix}>{children}</Share>;
  if (fix.kind !== "add_variable")
    return children(fixLabel(fix), async () => edit((await loadGestures()).applyFix(fix)));
  return (
    <>
      {fix.instead && <Fixes fix={fix.instead}>{children}</Fixes>}
      {children(fixLabel(fix), () => setAdding(fix.name))}
      <Suspense>{adding && <VariableDialog name={adding} onClose={() => setAdding(undefined)} />}</Suspense>
    </>
  );
}

function Share({ fix, children }: FixesProps & { fix: ShareFix }): ReactNode {
  const share = useShareFix();
  return children(fix.label, () => share.mutate(fix));
}
