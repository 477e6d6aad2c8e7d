import type { TraceEntry } from "../../shared/run/events.ts";
import { splitThinking, withoutHalfTag } from "./models/conversation.ts";

interface Written {
  text: string;
  reasoning: string;
}

const NOTHING: Written = { text: "", reasoning: "" };
/** Each look reads the whole reply. Waiting for it to grow by a share keeps the total work linear. */
const GROWTH_BETWEEN_LOOKS = 1.001;

/** Shows a reply as it is written, the way that it will read once finished: thinking apart, and the answer alone. */
export class LiveReply {
  readonly #trace: (entry: TraceEntry) => void;
  readonly #answerIn: (text: string) => string;
  #received = NOTHING;
  #shown = NOTHING;
  #lookedAt = 0;

  constructor(trace: (entry: TraceEntry) => void, answerIn: (text: string) => string) {
    this.#trace = trace;
    this.#answerIn = answerIn;
  }

  add(delta: Written): void {
    const { text, reasoning } = this.#received;
    this.#received = { text: text + delta.text, reasoning: reasoning + delta.reasoning };
    const length = this.#received.text.length + this.#received.reasoning.length;
    if (length <= this.#lookedAt * GROWTH_BETWEEN_LOOKS) return;
    this.#lookedAt = length;
    this.#show(this.read(withoutHalfTag(this.#received.text)));
  }

  /** Takes back what has been shown, before another attempt. */
  discard(): void {
    this.#received = NOTHING;
    this.#lookedAt = 0;
    this.#show(NOTHING);
  }

  read(reply: string): Written {
    const { text, reasoning } = splitThinking(reply);
    return { text: this.#answerIn(text), reasoning: (this.#received.reasoning + reasoning).trim() };
  }

  #show(next: Written): void {
    const shown = this.#shown;
    this.#shown = next;
    if (next.text.startsWith(shown.text) && next.reasoning.startsWith(shown.reasoning)) {
      const added = {
        text: next.text.slice(shown.text.length),
        reasoning: next.reasoning.slice(shown.reasoning.length),
      };
      if (added.text || added.reasoning) this.#trace({ kind: "delta", ...added });
    } else {
      this.#trace({ kind: "delta", ...next, restart: true });
    }
  }
}
