import { CircleAlert } from "lucide-react";
import { type ComponentProps, type ReactNode, useId, useState } from "react";
import type { FieldValue } from "../../shared/app/field.ts";
import { answerInJsonText, jsonTextOf, readJsonAnswer } from "../../shared/fields/json.ts";
import { type Json, sameJson } from "../../shared/json.ts";
import { Textarea } from "../ui/input.tsx";
import { useLabelled } from "../ui/labelled.tsx";

interface JsonBoxProps extends Pick<ComponentProps<"textarea">, "placeholder" | "aria-required"> {
  value: Json | undefined;
  onChange: (value: FieldValue) => void;
  /** Text that is not JSON stays in the box, and `value` as it was. */
  keepsUnfinished?: boolean;
}

const [FEWEST_ROWS, MOST_ROWS] = [4, 14];

/** A box for JSON. It keeps the text as it was typed for as long as that stands for `value`. */
export function JsonBox({ value = "", onChange, keepsUnfinished, ...props }: JsonBoxProps): ReactNode {
  const [id, labelled] = [useId(), useLabelled()];
  const [typed, setTyped] = useState<{ text: string; answer: FieldValue; standsFor: Json }>();
  // JSON is unfinished for most of the time that it is being typed.
  const [isTyping, setTyping] = useState(false);
  const own = typed && sameJson(typed.standsFor, value) ? typed : undefined;
  const [text, answer] = own ? [own.text, own.answer] : [jsonTextOf(value), value];
  const reading = isTyping || labelled["aria-invalid"] || answer === null ? undefined : readJsonAnswer(answer);
  const fault = reading && "expected" in reading ? `It must be ${reading.expected}.` : undefined;

  function type(next: string): void {
    const read = answerInJsonText(next);
    const isKept = keepsUnfinished && "expected" in readJsonAnswer(read);
    setTyped({ text: next, answer: read, standsFor: isKept ? value : read });
    // A fault that shows stays up to date until it is mended.
    setTyping(!fault);
    if (!isKept) onChange(read);
  }

  return (
    <>
      <Textarea
        {...props}
        {...(fault && {
          "aria-invalid": true,
          "aria-describedby": [id, labelled["aria-describedby"]].join(" ").trim(),
        })}
        value={text}
        rows={Math.max(FEWEST_ROWS, text.split("\n", MOST_ROWS).length)}
        spellCheck={false}
        autoCapitalize="off"
        autoCorrect="off"
        onChange={(event) => type(event.target.value)}
        onBlur={() => setTyping(false)}
        className="font-mono text-sm [font-variant-ligatures:none]"
      />
      {fault && (
        <div id={id} role="alert" className="flex gap-1.5 text-danger text-sm">
          <CircleAlert size={13} className="mt-0.5" />
          <p className="wrap-anywhere min-w-0">{fault}</p>
        </div>
      )}
    </>
  );
}
