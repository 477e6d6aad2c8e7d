import { expect, onTestFinished, test, vi } from "vitest";
import { Refusal } from "../../platform/rpc/refusal.ts";
import { createGuessLimit, type Guesser } from "./sessions.ts";

const at = (address: string, forwardedFor: string | null = null): Guesser => ({ address, forwardedFor });

/** How many of a hundred wrong passwords are looked at. */
async function guessesOf(limit: ReturnType<typeof createGuessLimit>, guesser: (index: number) => Guesser) {
  const guesses = Array.from({ length: 100 }, (_, index) =>
    limit("ada@example.com", guesser(index), () => Promise.reject(new Error("wrong"))).catch((error) => error),
  );
  return (await Promise.all(guesses)).filter((error) => !(error instanceof Refusal)).length;
}

test.each<[string, (index: number) => Guesser, number, number]>([
  ["one address", () => at("203.0.113.7"), 10, 10],
  ["one IPv6 network", (index) => at(`2001:db8::${index}`), 10, 10],
  ["one address that claims to be a proxy", (index) => at("203.0.113.7", `192.0.2.${index}`), 20, 10],
  ["many addresses", (index) => at(`203.0.113.${index}`), 50, 0],
])("guesses from %s are throttled, and a known device keeps its own", async (_, guesser, allowed, leftElsewhere) => {
  const limit = createGuessLimit();
  expect(await guessesOf(limit, guesser)).toBe(allowed);
  expect(await guessesOf(limit, () => at("198.51.100.4"))).toBe(leftElsewhere);
  expect(await guessesOf(limit, () => "known device")).toBe(10);
});

test("a minute later, the count starts again", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const limit = createGuessLimit();
  await guessesOf(limit, () => at("203.0.113.7"));
  vi.advanceTimersByTime(60_000);
  expect(await guessesOf(limit, () => at("203.0.113.7"))).toBe(10);
});
