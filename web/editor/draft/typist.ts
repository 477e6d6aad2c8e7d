import { guessStrokes } from "../../../shared/change/merge-text.ts";
import { type Lean, movePlace, type Stroke, type TextChange } from "../../../shared/change/strokes.ts";

/** A box that has missed more than this works out what changed from the two texts. */
const MOST_HEARD = 1000;

export interface Range {
  from: number;
  to: number;
}

/** Carries strokes between a draft and its boxes, past the panels in between, which deal in whole values. */
export class Keystrokes {
  #typed: TextChange | undefined;
  #heard: TextChange[] = [];
  #count = 0;
  readonly #listeners = new Set<() => void>();

  /** What a box is reporting at this moment. */
  get typed(): TextChange | undefined {
    return this.#typed;
  }

  report(change: TextChange, onChange: (text: string) => void): void {
    this.#typed = change;
    try {
      onChange(change.after);
    } finally {
      this.#typed = undefined;
    }
  }

  /** What others have typed, as it applies to the texts on screen. */
  hear(changes: TextChange[]): void {
    if (changes.length === 0) return;
    this.#heard = [...this.#heard, ...changes].slice(-MOST_HEARD);
    this.#count += changes.length;
    for (const listener of this.#listeners) listener();
  }

  since(count: number): TextChange[] {
    return count === this.#count ? [] : this.#heard.slice(count - this.#count);
  }

  readonly count = (): number => this.#count;

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };
}

/** One person in one box. It knows their run, the stretch that they are typing, and keeps others' words out of it. */
export class Typist {
  readonly #keystrokes: Keystrokes;
  #seen: number;
  #wanted: string | undefined;
  #run: Range = { from: 0, to: 0 };

  constructor(keystrokes: Keystrokes) {
    this.#keystrokes = keystrokes;
    this.#seen = keystrokes.count();
  }

  type(change: TextChange, onChange: (text: string) => void): void {
    this.#seen = this.#keystrokes.count();
    const strokes = change.strokes.map((stroke): Stroke => {
      if ("remove" in stroke) {
        this.#run = moveRange(this.#run, stroke);
        return stroke;
      }
      const lean = this.#leanAt(stroke.at);
      const { from, to } = lean ? this.#run : { from: stroke.at, to: stroke.at };
      this.#run = { from, to: to + stroke.insert.length };
      return { ...stroke, lean };
    });
    this.#keystrokes.report({ ...change, strokes }, onChange);
  }

  /** The strokes that bring a box from `shown` to `wanted`, and where they leave its selection. */
  follow(shown: string, wanted: string, selection: Range): { strokes: Stroke[]; selection: Range } {
    // A box may hold what the draft did not take, such as an emptied name. It stays until the draft's text changes.
    if (wanted === this.#wanted && shown !== wanted) return { strokes: [], selection };
    this.#wanted = wanted;
    const strokes = this.#heardBetween(shown, wanted) ?? (shown === wanted ? [] : guessStrokes(shown, wanted));
    if (strokes.length > 0) this.#seen = this.#keystrokes.count();
    let moved = selection;
    for (const stroke of strokes) {
      const caret = movePlace(moved.from, stroke, this.#leanAt(moved.from));
      moved = moved.from === moved.to ? { from: caret, to: caret } : moveRange(moved, stroke);
      this.#run = moveRange(this.#run, stroke);
    }
    return { strokes, selection: moved };
  }

  #heardBetween(shown: string, wanted: string): Stroke[] | undefined {
    let text = shown;
    const strokes = this.#keystrokes.since(this.#seen).flatMap((change) => {
      if (change.before !== text) return [];
      text = change.after;
      return change.strokes;
    });
    return text === wanted ? strokes : undefined;
  }

  #leanAt(place: number): Lean | undefined {
    const { from, to } = this.#run;
    if (from === to || place < from || place > to) return undefined;
    return place === from ? "right" : "left";
  }
}

/** What is typed at either edge stays outside, so a selection never comes to hold the word that replaced it. */
function moveRange({ from, to }: Range, stroke: Stroke): Range {
  const end = movePlace(to, stroke, "left");
  const isAtStart = "insert" in stroke && stroke.at === from;
  const start = isAtStart ? from + stroke.insert.length : movePlace(from, stroke);
  return { from: Math.min(start, end), to: end };
}
