import { clsx } from "clsx";
import { type ComponentProps, type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { toast } from "sonner";
import { deriveId } from "../../../../shared/app/ids.ts";
import { sameJson } from "../../../../shared/json.ts";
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
  // Nor does one whose page is reloaded or closed.
  const isTyping = typed !== undefined;
  useEffect(() => {
    if (!isTyping) return undefined;
    const onHide = (): void => leave();
    window.addEventListener("pagehide", onHide);
    return () => window.removeEventListener("pagehide", onHide);
  }, [isTyping]);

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
      onKeyDown={({ key, ctrlKey, metaKey, nativeEvent }) => {
        if (nativeEvent.isComposing) return;
        if (key === "Enter" || ((ctrlKey || metaKey) && key.toLowerCase() === "s")) commit();
        if (key === "Escape") setTyped(undefined);
      }}
    />
  );
}

/**
 * React keys for rows that are known only by name. A row keeps its key when it is renamed, so that the focus stays in it,
 * and when someone removes a row above it, so that a name which is being typed does not pass to its neighbour.
 */
export function useRowKeys(names: readonly string[]): number[] {
  const [last, setLast] = useState({ names, keys: names.map((_, index) => index), unused: names.length });
  if (sameJson(names, last.names)) return last.keys;
  const free = new Set(last.names.keys());
  const claim = (index: number | undefined): number | undefined =>
    index !== undefined && free.delete(index) ? last.keys[index] : undefined;
  const keys = names
    .map((name) => claim([...free].find((index) => last.names[index] === name)))
    .map((key, index) => key ?? claim(index) ?? last.unused + index);
  setLast({ names, keys, unused: last.unused + names.length });
  return keys;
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
