import type { Db } from "../../platform/db/index.ts";
import { type PubSub, publish } from "../../platform/pubsub/pubsub.ts";

const CHANNEL = "signed-out";

/** Tells every process that one of the user's sessions or tokens has ended, so that its sockets end with it. */
export function announceSignOut(db: Db, userId: string): Promise<void> {
  return publish(db, CHANNEL, userId);
}

/** With no user, announcements may have been missed, and anyone's could be among them. */
export function onSignOut(pubsub: PubSub, recheck: (userId?: string) => void): () => void {
  return pubsub.subscribe(CHANNEL, recheck, recheck);
}
