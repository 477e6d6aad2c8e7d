const QUOTE_LENGTH = 300;

/** A model's or a tool's words, short enough to quote in an error message. */
export function shorten(text: string): string {
  return text.length > QUOTE_LENGTH ? `${text.slice(0, QUOTE_LENGTH)}…` : text;
}
