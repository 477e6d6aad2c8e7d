import type { IncomingHttpHeaders } from "node:http";
import type { Actor, Services } from "../../platform/rpc/index.ts";
import { identify } from "./identify.ts";
import { onSignOut } from "./sign-outs.ts";

const RECHECK_MS = 60_000;

/** Calls `end` when the session or token behind a long reply is revoked, or within a minute of its expiry. */
export function whileSignedIn(
  services: Services,
  actor: Actor,
  headers: IncomingHttpHeaders,
  end: () => void,
): () => void {
  async function recheck(userId: string = actor.id): Promise<void> {
    if (userId !== actor.id) return;
    const caller = await identify(services, headers).catch(() => undefined);
    if (!caller?.actor) end();
  }
  const timer = setInterval(recheck, RECHECK_MS);
  const stopListening = onSignOut(services.pubsub, recheck);
  return () => {
    clearInterval(timer);
    stopListening();
  };
}
