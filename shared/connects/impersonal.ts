/** A line of what an App may do, for someone other than its runner. */
export function forAnyRunner(label: string): string {
  return label
    .replace("(you approve each write)", "(a person approves each write)")
    .replace("signed in as you", "signed in as the runner");
}

/** A permission's label, for a connect that is not the reader's own. */
export function impersonal(label: string): string {
  return forAnyRunner(label)
    .replace(/ as you\b/, "")
    .replace(/\byou can\b/, "the account can")
    .replace(/\byour\b/, "the account’s");
}
