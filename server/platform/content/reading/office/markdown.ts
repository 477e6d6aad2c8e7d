export const MERGED_WITH_LEFT = "[merged with left]";
export const MERGED_WITH_ABOVE = "[merged with above]";

/** A merged cell's text is repeated only up to this length. */
export const LONGEST_REPEAT = 120;

/** Of cells that are escaped already. The first row is the header. */
export function tableOf([header = [], ...body]: string[][]): string {
  return [header, header.map(() => "---"), ...body].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

/** Keeps a line from opening a heading, a list, a quote, a rule, a table or a definition. */
export function escapeLineStart(line: string): string {
  return line
    .replace(
      /^(?:#{1,6}(?:\s|$)|>|[-+*](?:\s|$)|[-=_*:|][-=_*:|\s]*$|\[[ xX\t]\]|\[(?:\\.|[^\]\\])*(?:\]:|\\?$))/,
      "\\$&",
    )
    .replace(/^(\d{1,9})([.)](?:\s|$))/, "$1\\$2");
}
