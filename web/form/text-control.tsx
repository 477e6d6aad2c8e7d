import type { ReactNode } from "react";
import { Input, Textarea } from "../ui/input.tsx";
import { type ControlProps, textOf } from "./control-props.ts";

export function TextControl({ field, value, onChange }: ControlProps<"text" | "textarea">): ReactNode {
  const Box = field.type === "textarea" ? Textarea : Input;
  return (
    <Box
      value={textOf(value)}
      placeholder={field.placeholder}
      aria-required={field.required}
      onChange={(event) => onChange(event.target.value)}
    />
  );
}
