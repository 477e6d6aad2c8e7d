/** Names and messages come from other people and from models, and must not be able to steer a terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, "�");
}

/** Standard output is kept for what a script would capture. */
export function tell(text: string): void {
  console.error(printable(text));
}
