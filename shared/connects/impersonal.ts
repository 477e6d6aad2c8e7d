/** Words that were written for the owner of a connect, for one that is nobody's. */
export function impersonal(label: string): string {
  return label
    .replace("(you approve each write)", "(a person approves each write)")
    .replace("signed in as you", "signed in as the runner")
    .replace(/ as you\b/, "")
    .replace(/\byou can\b/, "the account can")
    .replace(/\byour\b/, "the account’s");
}
