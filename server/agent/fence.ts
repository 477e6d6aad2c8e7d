import type { Format } from "../../shared/app/data-type.ts";

/** A fence that opens the text, or follows a few sentences of introduction. */
const OPENING = /^\s*((?:\p{L}[^\n]*[:.!][ \t\r]*\n\s*){0,3})(`{3,}|~{3,})([\w+#.-]*)(?:[^\n`{[<]*\n|[ \t]*(?=[{[<]))/u;
const HALF_OPENING = /^\s*`+[\w+#.-]*$/;
const HALF_CLOSING = /\r?\n`{0,2}$/;

/**
 * What a model wrote, without the code fence that it may have put around it. The text may still be growing.
 * Markdown has fences of its own, so there only one that calls itself Markdown, and holds everything, is removed.
 */
export function unfence(text: string, format: Format): string {
  const opening = OPENING.exec(text);
  if (!opening) return HALF_OPENING.test(text) ? "" : text;
  const [whole, introduction, fence = "", language = ""] = opening;
  const rest = text.slice(whole.length);
  const closing = [...rest.matchAll(new RegExp(`(?:\\r?\\n)?${fence}[ \\t]*$`, "gm"))].at(-1);
  const inside = closing ? rest.slice(0, closing.index) : rest.replace(HALF_CLOSING, "");
  if (format !== "markdown" && format !== "file") return inside;

  const after = closing ? rest.slice(closing.index + closing[0].length) : "";
  return /^(markdown|md)$/i.test(language) && !introduction && !after.trim() ? inside : text;
}
