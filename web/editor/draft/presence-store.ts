import { createStore, type StoreApi } from "zustand/vanilla";
import {
  IDLE,
  MOST_SELECTED,
  type PeerNews,
  PRESENCE_BEAT_MS,
  type Presence,
} from "../../../shared/change/draft-protocol.ts";
import { kept } from "../../../shared/change/update.ts";
import { sameJson } from "../../../shared/json.ts";
import { throttle } from "../../../shared/throttle.ts";

const SEND_EVERY_MS = 50;
const FORGET_AFTER_MS = 3 * PRESENCE_BEAT_MS;

/** Each carries white text, in the light theme and the dark. */
const COLORS = ["#0e7490", "#be185d", "#15803d", "#b45309", "#1d4ed8", "#a21caf", "#c2410c", "#4d7c0f"];

/** Someone else's open editor. */
export interface Peer extends Presence {
  id: string;
  user: PeerNews["user"];
  color: string;
}

export interface PresenceState {
  peers: Peer[];
}

export interface PresenceSession {
  store: StoreApi<PresenceState>;
  /** Changes what is given and keeps the rest. */
  set(change: Partial<Presence>): void;
  /** Sends this tab's presence again, after joining. */
  announce(): void;
  hear(news: PeerNews): void;
  forgetAll(): void;
}

/** A person's own other tabs are not shown to them. */
export function createPresence(userId: string, send: (presence: Presence) => void): PresenceSession {
  const store = createStore<PresenceState>(() => ({ peers: [] }));
  const expiries = new Map<string, ReturnType<typeof setTimeout>>();
  let own = IDLE;
  const announce = throttle(() => send(own), SEND_EVERY_MS);

  function forget(id: string): void {
    clearTimeout(expiries.get(id));
    expiries.delete(id);
    store.setState(({ peers }) => ({ peers: peers.filter((peer) => peer.id !== id) }));
  }

  function hear({ id, user, presence }: PeerNews): void {
    if (!presence) forget(id);
    if (!presence || user.id === userId) return;
    if (expiries.size === 0) announce();
    clearTimeout(expiries.get(id));
    expiries.set(
      id,
      setTimeout(() => forget(id), FORGET_AFTER_MS),
    );
    store.setState(({ peers }) => ({ peers: withPeer(peers, { id, user, color: colorOf(user.id), ...presence }) }));
  }

  function set(change: Partial<Presence>): void {
    const { selection, ...rest } = { ...own, ...change };
    const next = kept(own, { ...rest, selection: selection.slice(0, MOST_SELECTED) });
    if (next === own) return;
    const onlyMoved = sameJson({ ...next, cursor: null }, { ...own, cursor: null });
    own = next;
    // Each message costs the server a notification. Whoever joins is told where the cursor is by then.
    if (!onlyMoved || expiries.size > 0) announce();
  }

  return { store, set, announce, hear, forgetAll: () => [...expiries.keys()].forEach(forget) };
}

export function colorOf(userId: string): string {
  const sum = [...userId].reduce((total, character) => total + character.charCodeAt(0), 0);
  return COLORS[sum % COLORS.length] ?? "currentColor";
}

/** A moving cursor leaves the rest of its peer as it was, so only the cursor is drawn again. */
function withPeer(peers: Peer[], next: Peer): Peer[] {
  const index = peers.findIndex(({ id }) => id === next.id);
  const known = peers[index];
  if (!known) return [...peers, next];
  const { cursor } = next;
  const peer = {
    ...known,
    cursor,
    selection: kept(known.selection, next.selection),
    typing: kept(known.typing, next.typing),
  };
  return peers.with(index, kept(known, peer));
}
