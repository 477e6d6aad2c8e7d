import { useQueryClient } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { ChevronRight, KeyRound } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { useTRPC } from "../api/trpc.ts";
import { useLostKeys } from "../api/use-lost-keys.ts";
import { Dialog } from "../ui/dialog.tsx";
import { formatCount } from "../ui/quantities.ts";

export function LostKeysBanner(): ReactNode {
  const keys = useLostKeys();
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const [isOpen, setOpen] = useState(false);
  const isShown = keys.length > 0;

  useEffect(() => {
    if (!isShown) return;
    // A key may be entered, or its use removed, on many pages, and none of them need know of this list.
    return queryClient.getMutationCache().subscribe((event) => {
      if (event.type === "updated" && event.action.type === "success")
        void queryClient.invalidateQueries(trpc.operations.lostKeys.queryFilter());
    });
  }, [isShown, queryClient, trpc]);

  if (!isShown) return null;
  return (
    <>
      <p role="status" className="bg-warning-soft px-4 py-1.5 text-center text-warning">
        <KeyRound size={14} className="mr-2 inline" />
        {formatCount(keys.length, "key was", "keys were")} not restored from the backup.{" "}
        <button type="button" className="font-medium underline" onClick={() => setOpen(true)}>
          See what to enter again
        </button>
      </p>
      {isOpen && (
        <Dialog
          title="Enter these again"
          description="The workspace was restored without its secret, so its keys could not be read. Nothing that needs one is sent until you enter it."
          onClose={() => setOpen(false)}
        >
          <ul className="divide-y rounded-lg border">
            {keys.map(({ name, path }, index) => (
              <li key={index}>
                <Link
                  to={path}
                  onClick={() => setOpen(false)}
                  className="wrap-anywhere flex items-center justify-between gap-2 px-3 py-2 hover:bg-subtle"
                >
                  {name}
                  <ChevronRight size={14} className="shrink-0 text-muted" />
                </Link>
              </li>
            ))}
          </ul>
        </Dialog>
      )}
    </>
  );
}
