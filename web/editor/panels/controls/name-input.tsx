import { clsx } from "clsx";
import { type ComponentProps, type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { toast } from "sonner";
import { deriveId } from "../../../../shared/app/derive-id.ts";
import { useLabelled } from "../../../ui/labelled.tsx";

interface NameInputProps extends Omit<ComponentProps<"input">, "value" | "onChange"> {
  value: string;
  /** The names of its neighbours. */
  taken: readonly string[];
  onChange: (name: string) => void;
  /** It may be emptied. Otherwise an empty box keeps the name. */
  optional?: boolean;
  /** Leaves its looks to `className`. */
  bare?: boolean;
}

/** A name that others are keyed by. It changes on Enter or on leaving the box, never to one that is half typed. */
export function NameInput({
  value,
  taken,
  onChange,
  tidy = (text) => text.trim(),
  optional,
  bare,
  className,
  ...props
}: NameInputProps & { tidy?: (text: string) => string }): ReactNode {
  const [typed, setTyped] = useState<string>();
  const name = typed === undefined ? value : tidy(typed) || (optional ? "" : value);
  const isTaken = name !== value && taken.includes(name);

  function commit(): void {
    setTyped(undefined);
    if (isTaken) toast(`“${name}” is already in use here, so “${value}” was kept. Choose another name.`);
    else if (name !== value) onChange(name);
  }
  // A box that is closed with its popover or its panel gets no blur.
  const leave = useEffectEvent(commit);
  useEffect(() => () => leave(), []);

  return (
    <input
      {...useLabelled()}
      {...props}
      value={typed ?? value}
      aria-invalid={isTaken || undefined}
      autoComplete="off"
      spellCheck={false}
      className={clsx(!bare && "control", "aria-invalid:text-danger", className)}
      onChange={(event) => setTyped(event.target.value)}
      onBlur={commit}
      onKeyDown={({ key, nativeEvent }) => {
        if (nativeEvent.isComposing) return;
        if (key === "Enter") commit();
        if (key === "Escape") setTyped(undefined);
      }}
    />
  );
}

/** Takes any words and makes an id of them. */
export function IdInput({ className, ...props }: NameInputProps): ReactNode {
  return (
    <NameInput {...props} tidy={(text) => deriveId(text, [], props.value)} className={clsx("font-mono", className)} />
  );
}

/** The looks of a `bare` box that reads as plain text until it is pointed at. */
export const QUIET_BOX =
  "field-sizing-content min-w-6 truncate rounded-sm px-1 py-0.5 -outline-offset-1 placeholder:text-muted hover:bg-fill";
