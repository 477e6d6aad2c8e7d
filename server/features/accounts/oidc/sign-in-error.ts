import type { SignInFailure } from "../../../../shared/team/sign-in-failures.ts";

/** `failure` is for the person, and `reason` for the server's log. */
export class SignInError extends Error {
  readonly failure: SignInFailure;

  constructor(failure: SignInFailure, reason?: string) {
    super(reason);
    this.failure = failure;
  }
}
