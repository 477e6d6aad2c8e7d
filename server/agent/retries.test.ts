import { expect, test } from "vitest";
import { ModelFault } from "./models/model-fault.ts";
import { BackOff } from "./retries.ts";

const limited = (waitMs?: number): ModelFault =>
  new ModelFault({ kind: "passing", rateLimited: true, waitMs }, "Too often.", "Wait.");
const down = (): ModelFault => new ModelFault({ kind: "passing" }, "Down.", "Check it.");

/** The moments at which the server is asked, and how that ends. */
function ask(faultAt: (ms: number, tries: number) => ModelFault | undefined): { moments: number[]; outcome: unknown } {
  const backOff = new BackOff();
  const moments: number[] = [];
  try {
    for (let now = 0; ; ) {
      const fault = faultAt(now, moments.push(now));
      if (!fault) return { moments, outcome: "answered" };
      now += backOff.after(fault);
    }
  } catch (outcome) {
    return { moments, outcome };
  }
}

test.each([undefined, 20])("a quota that lifts after 110 s is outlasted, when the wait asked is %s ms", (ms) => {
  const { outcome, moments } = ask((now) => (now < 110_000 ? limited(ms) : undefined));
  expect(outcome).toBe("answered");
  expect(moments.length).toBeLessThanOrEqual(10);
});

test("the wait that a server asks for is kept, up to ten minutes", () => {
  expect(ask((now) => (now === 0 ? limited(63_500) : undefined)).moments).toEqual([0, 63_500]);
  expect(ask(() => limited(601_000))).toMatchObject({ moments: [0], outcome: { fault: { kind: "passing" } } });
});

test("a rate limit does not use up the retries for a server that is down", () => {
  expect(ask((_, tries) => (tries <= 4 ? limited() : tries <= 7 ? down() : undefined)).outcome).toBe("answered");
});

test("when the retries run out, the failure is still a fault of its kind", () => {
  expect(ask(down).outcome).toMatchObject({
    fault: { kind: "passing" },
    message: "Down. It was tried 4 times. Check it.",
  });
  const { outcome } = ask(() => limited());
  expect(outcome).toBeInstanceOf(ModelFault);
  expect(outcome).toMatchObject({ fault: { kind: "passing", rateLimited: true } });
});
