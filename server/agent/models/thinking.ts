const OPEN = /^\s*<(think|thinking)>/;
/** Some chat templates put the opening tag in the prompt, so that the reply has only the closing one. */
const LONE_CLOSE = /^<\/think>$/m;

/**
 * Parts the thinking that some models write at the start of a reply from the answer. A tag further on is the
 * answer's own text.
 */
export function splitThinking(reply: string): { text: string; reasoning: string } {
  const open = OPEN.exec(reply);
  if (open) {
    const rest = reply.slice(open[0].length);
    const close = `</${open[1]}>`;
    const end = rest.indexOf(close);
    if (end < 0) return { text: "", reasoning: rest.trim() };
    return { text: rest.slice(end + close.length).trimStart(), reasoning: rest.slice(0, end).trim() };
  }
  const close = LONE_CLOSE.exec(reply);
  const before = reply.slice(0, close?.index ?? 0);
  if (!close || before.includes("<think>")) return { text: reply, reasoning: "" };
  return { text: reply.slice(close.index + close[0].length).trimStart(), reasoning: before.trim() };
}

/** A reply still being written, without an ending that may yet become one of those tags. */
export function withoutHalfTag(reply: string): string {
  const start = reply.lastIndexOf("<");
  const ending = reply.slice(start).replace("/", "");
  return start >= 0 && "<thinking".startsWith(ending) ? reply.slice(0, start) : reply;
}
