import { IDLE, type PeerNews, type Presence } from "../../../../shared/change/draft-protocol.ts";
import { throttle } from "../../../../shared/change/throttle.ts";
import { storableJson } from "../../../platform/db/index.ts";
import { publish } from "../../../platform/pubsub/pubsub.ts";
import type { Services } from "../../../platform/rpc/index.ts";

export const PRESENCE_CHANNEL = "draft_presence";

/** Rung with an App's id when someone opens its draft, for those already there to show themselves. */
export const ARRIVALS_CHANNEL = "draft_arrivals";

const RING_EVERY_MS = 50;
const LONGEST_NAME = 80;

/** One editor's presence, told to every process through the pubsub and stored nowhere. */
export interface Announcer {
  /** Null once the editor has left. */
  set(presence: Presence | null): void;
  repeat(): void;
}

export function createAnnouncer({ db, log }: Services, peer: Omit<PeerNews, "presence">): Announcer {
  const user = { ...peer.user, name: peer.user.name.slice(0, LONGEST_NAME) };
  let presence: Presence | null = IDLE;
  let publishing = false;

  // One ring at a time, or a cursor could overtake the news that its owner has left.
  const announce = throttle(async () => {
    if (publishing) return announce();
    publishing = true;
    await publish(db, PRESENCE_CHANNEL, storableJson({ ...peer, user, presence })).catch((error) =>
      log.debug({ err: error }, "A presence was not announced"),
    );
    publishing = false;
  }, RING_EVERY_MS);

  return {
    set(next: Presence | null): void {
      presence = next;
      announce();
    },
    repeat: announce,
  };
}
