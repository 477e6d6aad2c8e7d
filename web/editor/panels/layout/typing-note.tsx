import type { ReactNode } from "react";
import { usePresence } from "../../draft/draft-context.ts";
import type { Peer, PresenceState } from "../../draft/presence-store.ts";

/** Names whoever else is typing in a spot. */
export function TypingNote({ uid, spot }: { uid: string; spot: string }): ReactNode {
  const typistIn = ({ peers }: PresenceState): Peer | undefined =>
    peers.find(({ typing }) => typing?.uid === uid && typing.key === spot);
  const name = usePresence((state) => typistIn(state)?.user.name);
  const color = usePresence((state) => typistIn(state)?.color);
  if (!name) return null;
  return (
    <span
      style={{ background: color }}
      className="self-start rounded-full px-2 py-px font-semibold text-on-person text-xs"
    >
      {name} is typing here
    </span>
  );
}
