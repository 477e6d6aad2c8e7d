import { IDEMPOTENT, STEPS, TIMER, WRITES } from "./workload.ts";

export interface Arrival {
  step: string;
  key?: string;
  at?: number;
}

/** Marks a person's re-run. Its stage begins again from the top, but sends no write again. */
export const RERUN = "rerun";

/** What is wrong with one run, judged only by what reached the model and the service, in order. */
export function faultsIn(arrivals: Arrival[]): string[] {
  const of = (step: string) => arrivals.filter((arrival) => arrival.step === step);
  const rank = ({ step }: Arrival) => STEPS.findIndex((group) => group.includes(step));
  const before = (index: number) => {
    const earlier = arrivals.slice(0, index);
    return earlier.slice(earlier.findLastIndex(({ step }) => step === RERUN) + 1);
  };
  const keys = WRITES.flatMap((step) => of(step)[0]?.key ?? []);
  const pausedMs = (of(TIMER.before)[0]?.at ?? Infinity) - (of(TIMER.after)[0]?.at ?? 0);
  return [
    ...arrivals
      .filter((each) => each.step !== RERUN && rank(each) < 0)
      .map(({ step }) => `${step} should not have happened`),
    ...(pausedMs < TIMER.ms ? [`the timer fired after ${pausedMs} ms`] : []),
    ...(new Set(keys).size < keys.length ? ["two writes had the same key"] : []),
    ...STEPS.flat()
      .filter((step) => of(step).length === 0)
      .map((step) => `${step} never happened`),
    // A step begins only once the one before it is stored, so going back means that a finished step was repeated.
    ...arrivals
      .filter((arrival, index) => rank(arrival) >= 0 && before(index).some((earlier) => rank(earlier) > rank(arrival)))
      .map(({ step }) => `${step} was repeated after it had finished`),
    ...WRITES.filter((step) => of(step).length > 1).map((step) => `${step} was sent ${of(step).length} times`),
    ...IDEMPOTENT.filter((step) => new Set(of(step).map(({ key }) => key)).size > 1).map(
      (step) => `${step} changed its key`,
    ),
  ];
}
