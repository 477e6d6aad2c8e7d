import { type ComponentProps, lazy, type ReactNode, Suspense, useState } from "react";
import { useApp } from "../api/app.ts";
import { useActor } from "../api/session.ts";
import { Button } from "../ui/button.tsx";
import type { Wish } from "./grant-dialog.tsx";

/** Every form can show this button, and few people press it. */
const AskDialog = lazy(async () => ({ default: (await import("./ask-dialog.tsx")).AskDialog }));

interface AskButtonProps extends Pick<ComponentProps<typeof Button>, "variant"> {
  providerId: string;
  /** The App has a grant, which is too narrow. */
  isRenewal?: boolean;
  /** A request is waiting. */
  isAsked?: boolean;
  wish?: Wish;
}

/** The way to a shared connect, for the editors of the App in view. */
export function AskButton({ providerId, isRenewal, isAsked, wish, variant }: AskButtonProps): ReactNode {
  const { can } = useApp();
  const isAdmin = useActor().role === "admin";
  const [isOpen, setOpen] = useState(false);
  if (!can.edit) return null;
  const asking = isAsked ? "Change the request" : `Ask for ${isRenewal ? "a new grant" : "a shared connect"}`;
  return (
    <>
      <Button size="sm" variant={variant} onClick={() => setOpen(true)}>
        {isAdmin ? (isRenewal ? "Review the grant" : "Grant a shared connect") : asking}
      </Button>
      <Suspense>{isOpen && <AskDialog providerId={providerId} wish={wish} onClose={() => setOpen(false)} />}</Suspense>
    </>
  );
}
