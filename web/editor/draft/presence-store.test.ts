import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { IDLE, type PeerNews, PRESENCE_BEAT_MS, type Presence } from "../../../shared/change/draft-protocol.ts";
import { createPresence } from "./presence-store.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function news(userId: string, presence: Partial<Presence>): PeerNews {
  return {
    app_id: "app",
    id: `tab of ${userId}`,
    user: { id: userId, name: userId },
    presence: { ...IDLE, ...presence },
  };
}

test("a cursor is sent once someone can see it, and a racing one only where it ends", () => {
  const sent: (number | undefined)[] = [];
  const presence = createPresence("me", ({ cursor }) => sent.push(cursor?.x));
  for (const x of [0, 1]) presence.set({ cursor: { x, y: 0 } });
  expect(sent).toEqual([]);
  presence.hear(news("other", {}));
  for (const x of [2, 3]) presence.set({ cursor: { x, y: 0 } });
  vi.runAllTimers();
  expect(sent).toEqual([1, 3]);
});

test("a peer's selection keeps its identity while their cursor moves", () => {
  const { hear, store } = createPresence("me", () => {});
  hear(news("other", { selection: ["find"] }));
  const [before] = store.getState().peers;
  hear(news("other", { selection: ["find"], cursor: { x: 1, y: 1 } }));
  expect(store.getState().peers[0]?.selection).toBe(before?.selection);
});

test("one's own other tab is never shown, and a peer whose server fell silent is forgotten", () => {
  const { hear, store } = createPresence("me", () => {});
  hear(news("me", {}));
  hear(news("other", {}));
  vi.advanceTimersByTime(2 * PRESENCE_BEAT_MS);
  expect(store.getState().peers).toMatchObject([{ user: { id: "other" } }]);
  vi.runAllTimers();
  expect(store.getState().peers).toEqual([]);
});
