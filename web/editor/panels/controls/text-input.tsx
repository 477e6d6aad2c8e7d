import { clsx } from "clsx";
import { type ComponentProps, type ReactNode, useId, useRef } from "react";
import { useLabelled } from "../../../ui/labelled.tsx";
import { useTextBox } from "../../draft/use-typing.ts";

type Box = HTMLInputElement | HTMLTextAreaElement;

interface TextInputProps
  extends Pick<ComponentProps<"input">, "aria-label" | "placeholder" | "maxLength" | "className"> {
  value: string | undefined;
  onChange: (value: string) => void;
  /** Makes it a box of several lines. */
  rows?: number;
  /** Leaves its looks to `className`. */
  bare?: boolean;
}

/** A text of the draft, in which others may be typing too. */
export function TextInput({ value = "", onChange, rows, bare, className, ...props }: TextInputProps): ReactNode {
  const box = useRef<Box>(null);
  const shared = {
    ...useLabelled(),
    ...props,
    ...useTextBox(box, value, onChange),
    "data-typing": useId(),
    autoComplete: "off",
    className: clsx(!bare && "control", rows && "block resize-none py-1.5 field-sizing-content min-h-14", className),
    ref: (element: Box | null): void => {
      box.current = element;
    },
  };
  return rows ? <textarea rows={rows} {...shared} /> : <input {...shared} />;
}
