/** Thrown through an executor: the stage has nothing to do until one of these gates or child runs ends, or `wakeAt`. */
export class Suspension extends Error {
  readonly waitingOn: string[];
  /** Its item is still under way, as a child run or a call that waits its turn is, and keeps its place in a `for_each`. */
  readonly keepsPlace: boolean;
  /** It waits because a write had an unknown outcome. */
  readonly inDoubt: boolean;
  readonly wakeAt: Date | undefined;

  constructor(waitingOn: string[], { keepsPlace = false, inDoubt = false, wakeAt }: Partial<Suspension> = {}) {
    super("The stage is waiting.");
    this.waitingOn = waitingOn;
    this.keepsPlace = keepsPlace;
    this.inDoubt = inDoubt;
    this.wakeAt = wakeAt;
  }

  static merge(all: Suspension[]): Suspension {
    const waitingOn = new Set(all.flatMap((suspension) => suspension.waitingOn));
    const [wakeAt] = all.flatMap((suspension) => suspension.wakeAt ?? []).sort((a, b) => a.getTime() - b.getTime());
    return new Suspension([...waitingOn], {
      keepsPlace: all.some(({ keepsPlace }) => keepsPlace),
      inDoubt: all.some(({ inDoubt }) => inDoubt),
      wakeAt,
    });
  }
}

/** Thrown through an executor: the stage goes back to the queue, and another claim goes on from its journal. */
export class HandOver extends Error {
  constructor() {
    super("The stage was handed over.");
  }
}

/** The stage is no longer this worker's, because the run ended or the worker was given up for dead. */
export class ClaimLost extends Error {
  constructor() {
    super("This worker no longer holds the stage.");
  }
}
