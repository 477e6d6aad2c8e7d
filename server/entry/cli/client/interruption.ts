import { tell } from "./terminal.ts";

/** The exit code by which a shell knows Ctrl+C. */
const INTERRUPTED = 130;

/** From now on, Ctrl+C cancels the work on the server too, so that it does not go on spending unseen. */
export function cancelOnInterrupt(cancel: () => Promise<unknown>): void {
  let isCancelling = false;
  function stop(): void {
    // Under npm, one Ctrl+C arrives twice.
    if (isCancelling) return;
    isCancelling = true;
    setTimeout(() => process.exit(INTERRUPTED), 5000);
    void cancel()
      .then(
        () => tell("Cancelled."),
        () => tell("The server could not be told to cancel."),
      )
      .finally(() => process.exit(INTERRUPTED));
  }
  process.on("SIGINT", stop).on("SIGTERM", stop);
}
