import { useEffect, useMemo, useState } from "react";
import type { Steps } from "../../../shared/table/steps.ts";

/** Half a frame, which leaves the rest for a keystroke to be drawn. */
const SLICE_MS = 8;

function advance<Outcome>(steps: Steps<Outcome>): IteratorResult<void, Outcome> {
  const until = performance.now() + SLICE_MS;
  for (;;) {
    const step = steps.next();
    if (step.done || performance.now() > until) return step;
  }
}

/**
 * Does long work between frames, and gives the last outcome meanwhile. Short work is done at once. `begin` must be
 * memoized: a new one abandons the work under way.
 */
export function useSteps<Outcome>(begin: () => Steps<Outcome>): { outcome: Outcome | undefined; isBusy: boolean } {
  const work = useMemo(() => {
    const steps = begin();
    return { steps, step: advance(steps) };
  }, [begin]);
  const [last, setLast] = useState<{ outcome: Outcome }>();
  useEffect(() => {
    // Unlike a timer's, a message's turn is not delayed when one follows another.
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = (): void => {
      if (!work.step.done) work.step = advance(work.steps);
      if (work.step.done) setLast({ outcome: work.step.value });
      else port2.postMessage(null);
    };
    port2.postMessage(null);
    return () => port1.close();
  }, [work]);
  return work.step.done ? { outcome: work.step.value, isBusy: false } : { outcome: last?.outcome, isBusy: true };
}
