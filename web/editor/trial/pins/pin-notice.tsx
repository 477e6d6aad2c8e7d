import { Pin } from "lucide-react";
import { lazy, memo, type ReactNode, Suspense, useState } from "react";
import { type Stage, stageName } from "../../../../shared/app/stage.ts";
import { Badge } from "../../../ui/badge.tsx";
import { Button } from "../../../ui/button.tsx";
import { Dialog } from "../../../ui/dialog.tsx";
import { Loading } from "../../../ui/loading.tsx";
import { describeMoment } from "../../../ui/moment.tsx";
import { usePinsOf, useUnpin } from "./use-pins.ts";

const ArtifactView = lazy(async () => ({
  default: (await import("../../../artifacts/artifact-view.tsx")).ArtifactView,
}));

const USE = "Test runs use it instead of running this stage. Real runs never do.";

/** At the top of a pinned stage's panel. */
export const PinNotice = memo(function PinNotice({ stage }: { stage: Stage }): ReactNode {
  const pins = usePinsOf(stage);
  const unpin = useUnpin();
  const [isOpen, setOpen] = useState(false);
  const [first] = pins;
  if (!first) return null;
  const origin = first.model_written_sample ? "Model-written sample" : `Pinned ${describeMoment(first.pinned_at)}`;
  return (
    <section aria-label="Pinned output" className="flex flex-col gap-1 border-b bg-accent-soft/40 px-4 py-3">
      <div className="flex items-center gap-1.5">
        <Pin size={13} className="text-accent" />
        <h3 className="flex-1 font-semibold text-sm">Output is pinned</h3>
        <Badge tone="accent">{origin}</Badge>
      </div>
      <p className="text-muted text-sm">{USE}</p>
      <div className="mt-1 flex gap-1.5">
        <Button size="sm" onClick={() => setOpen(true)}>
          Look at it
        </Button>
        <Button size="sm" busy={unpin.isPending} onClick={() => unpin.mutate(stage.uid)}>
          Unpin
        </Button>
      </div>
      {isOpen && (
        <Dialog
          wide
          title={`Pinned output of ${stageName(stage)}`}
          description={`${origin}. ${USE}`}
          onClose={() => setOpen(false)}
        >
          <Suspense fallback={<Loading />}>
            {pins.map(({ artifact }) => (
              <ArtifactView
                key={artifact.id}
                artifact={artifact}
                className="max-h-120 shrink-0 overflow-hidden rounded-lg border"
              />
            ))}
          </Suspense>
        </Dialog>
      )}
    </section>
  );
});
