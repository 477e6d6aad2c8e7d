import { useMutation } from "@tanstack/react-query";
import { GitMerge } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import type { Clash, Resolutions } from "../../shared/change/clash.ts";
import { messageOf } from "../api/refusal.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { formatCount } from "../ui/quantities.ts";
import type { SideWords } from "../versions/clash-card.tsx";
import { ClashScreen } from "../versions/clash-screen.tsx";
import { clashesIn } from "../versions/clashes.ts";

interface MergeButtonProps {
  verb: "Pull" | "Accept" | "Approve";
  clashes: readonly Clash[];
  mineLabel: string;
  theirsLabel: string;
  words?: SideWords;
  onMerge: (resolutions?: Resolutions) => Promise<unknown>;
}

/** Merges in one click, or by way of the clash screen. */
export function MergeButton(props: MergeButtonProps): ReactNode {
  const { verb, clashes, onMerge } = props;
  // Held as it was when the dialog opened, so that choices are never applied to a version that came later.
  const [settling, setSettling] = useState<MergeButtonProps | null>(null);
  const merge = useMutation({
    mutationFn: () => onMerge(),
    onError(error) {
      const found = clashesIn(error);
      if (found.length > 0) setSettling({ ...props, clashes: found });
      else toast.error(messageOf(error));
    },
  });
  return (
    <>
      <Button
        variant="primary"
        icon={GitMerge}
        busy={merge.isPending}
        onClick={() => (clashes.length > 0 ? setSettling(props) : merge.mutate())}
      >
        {clashes.length > 0
          ? `Settle ${formatCount(clashes.length, "clash", "clashes")} and ${verb.toLowerCase()}`
          : verb}
      </Button>
      {settling && (
        <Dialog
          wide
          title="Both sides changed the same thing"
          description="Choose what to keep. Everything else merges by itself."
          onClose={() => setSettling(null)}
        >
          <ClashScreen
            clashes={settling.clashes}
            mineLabel={settling.mineLabel}
            theirsLabel={settling.theirsLabel}
            words={settling.words}
            settleLabel={verb}
            onSettle={(resolutions) => settling.onMerge(resolutions).then(() => setSettling(null))}
          />
        </Dialog>
      )}
    </>
  );
}
