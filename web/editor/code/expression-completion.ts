// What a condition, a formula and a template's tag have in common: names, functions, and their arguments.
import { type Completion, type CompletionResult, pickedCompletion, startCompletion } from "@codemirror/autocomplete";
import type { EditorView } from "@codemirror/view";
import { FUNCTIONS } from "../../../shared/language/functions/registry.ts";
import { type LanguageFunction, signatureOf } from "../../../shared/language/functions/signature.ts";

const FUNCTION_SECTION = { name: "Functions", rank: 1 };

/** Writes `text` for a completion. With `goesOn`, what may follow it is offered at once. */
export function writing(text: string, goesOn = false): NonNullable<Completion["apply"]> {
  return (view: EditorView, completion: Completion, from: number, to: number): void => {
    view.dispatch({
      changes: { from, to, insert: text },
      selection: { anchor: from + text.length },
      annotations: pickedCompletion.of(completion),
      userEvent: "input.complete",
    });
    if (goesOn) startCompletion(view);
  };
}

/** Only those that begin so, as a loose match would get in the way of a new name. */
export function functionsFor(typed: string): Completion[] {
  return [...FUNCTIONS.values()]
    .filter(({ name }) => name.startsWith(typed))
    .map((called) => {
      const { name, parameters, optional = 0, description, example } = called;
      const takesNothing = parameters.length === optional;
      return {
        label: name,
        detail: signatureOf(called).slice(name.length),
        info: `${description}.\n${example}`,
        section: FUNCTION_SECTION,
        apply: takesNothing ? writing(`${name}()`) : writing(`${name}(`, true),
      };
    });
}

interface Place {
  /** The call whose parentheses are open, and which of its arguments is being typed. */
  call?: { called: LanguageFunction | undefined; argument: number };
  /** What has been typed of a text whose quotes are open. */
  quoted?: { quote: string; text: string };
}

const TOKENS = /(["'])((?:\\.|(?!\1)[^\\])*)(\1)?|\.\[[^\]]*\]?|(\w*)\s*\(|[),]|\w+/gs;

function placeAfter(typed: string): Place {
  const calls: NonNullable<Place["call"]>[] = [];
  for (const [token, quote, text = "", closed, name] of typed.matchAll(TOKENS)) {
    const call = calls.at(-1);
    if (quote && !closed) return { call, quoted: { quote, text } };
    if (name !== undefined) calls.push({ called: FUNCTIONS.get(name), argument: 0 });
    else if (token === ")") calls.pop();
    else if (token === "," && call) call.argument++;
  }
  return { call: calls.at(-1) };
}

const LAST_NAME = /(?<![\p{L}\p{N}_.\])])[\p{L}_@](?:\.\[[^\]]*\]?|[\p{L}\p{N}_.])*$/u;

interface Typing {
  /** The expression up to the caret, which is at `pos`. */
  typed: string;
  pos: number;
  /** The character after the caret. */
  next: string;
  explicit: boolean;
}

/** Within a call, the list is headed by its signature. */
export function completeExpression(
  { typed, pos, next, explicit }: Typing,
  names: Completion[],
): Pick<CompletionResult, "from" | "options"> | null {
  const { call, quoted } = placeAfter(typed);
  const section = call?.called && { name: signatureOf(call.called), rank: 0 };
  const choices = call?.called?.parameters[call.argument]?.choices?.() ?? [];
  const inOrder = (at: number): string => String(at).padStart(4, "0");
  if (quoted) {
    const close = next === quoted.quote ? "" : quoted.quote;
    const options = choices.map((label, at) => ({ label, section, sortText: inOrder(at), apply: label + close }));
    return { from: pos - quoted.text.length, options };
  }
  const word = LAST_NAME.exec(typed)?.[0] ?? "";
  if (!word && !(explicit ? /(?:^|[^\p{L}\p{N}_"')\]])$/u : /[(,]\s*$/).test(typed)) return null;
  const offered: Completion[] =
    !word && choices.length > 0
      ? choices.map((choice, at) => ({ label: `"${choice}"`, section, sortText: inOrder(at) }))
      : [...names.map((name) => ({ ...name, section })), ...functionsFor(word)];
  return { from: pos - word.length, options: offered };
}
