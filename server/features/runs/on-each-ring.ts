import type { PubSub } from "../../platform/pubsub/pubsub.ts";

/** Yields at once, and then after each ring for `id`, until `signal` aborts. Rings during a turn count as one. */
export async function* onEachRing(
  pubsub: PubSub,
  channel: string,
  id: string,
  signal: AbortSignal,
): AsyncGenerator<void> {
  let rung = true;
  let wake: (() => void) | undefined;
  const hear = (): void => {
    rung = true;
    wake?.();
  };
  const stop = pubsub.subscribeTo(channel, id, hear);
  signal.addEventListener("abort", hear);
  try {
    for (;;) {
      if (!rung)
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
      if (signal.aborted) return;
      rung = false;
      yield;
    }
  } finally {
    stop();
    signal.removeEventListener("abort", hear);
  }
}
