import { watchNews } from "../../kernel/index.ts";
import { type Context, Refusal } from "../../platform/rpc/index.ts";
import { identify } from "../accounts/index.ts";

interface Wait {
  /** The pubsub channel that rings with `id` when the wait may be over. */
  channel: string;
  id: string;
  seconds: number | undefined;
}

/** Holds a reply until `isOver`, or for `seconds`. A caller whose session or token has ended meanwhile is refused. */
export async function waitUntil(
  ctx: Context,
  { channel, id, seconds }: Wait,
  isOver: () => Promise<boolean>,
): Promise<void> {
  if (!seconds) return;
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), seconds * 1000);
  try {
    const signal = AbortSignal.any([ctx.http.signal, patience.signal]);
    for await (const _ of watchNews(ctx.pubsub, channel, id, signal)) if (await isOver()) break;
  } finally {
    clearTimeout(timer);
  }
  if (!ctx.actor) return;
  const { actor } = await identify(ctx, Object.fromEntries(ctx.http.headers));
  if (!actor)
    throw new Refusal(
      "unauthorized",
      "Your token or session ended during the wait. The work itself was not cancelled.",
    );
}
