interface Traits {
  /** Asking again might work. */
  passing?: boolean;
  /** A change may have been made at the provider. */
  mayHaveHappened?: boolean;
  /** Only the person can mend it, by authorizing again. */
  unauthorized?: boolean;
  /** The provider wants the call later. */
  rateLimit?: { waitMs?: number };
  status?: number;
}

/** Why a use of a connect did not succeed. Its message holds no secret. */
export class ConnectFault extends Error {
  readonly traits: Traits;

  constructor(message: string, traits: Traits = {}) {
    super(message);
    this.traits = traits;
  }
}
