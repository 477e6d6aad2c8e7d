import { z } from "zod";

/** Names and messages come from other people and from models, and must not be able to steer a terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, "�");
}

/** Standard output is kept for what a script would capture. */
export function tell(text: string): void {
  console.error(printable(text));
}

/** An option that counts from 1, and may be left out. */
export function wholeNumber(flag: string): z.ZodType<number | undefined> {
  return z
    .string()
    .regex(/^[1-9]\d{0,8}$/, `--${flag} must be a whole number, from 1.`)
    .transform(Number)
    .optional();
}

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
