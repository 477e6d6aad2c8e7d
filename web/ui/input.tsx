import { clsx } from "clsx";
import type { ComponentProps, ReactNode } from "react";
import { useLabelled } from "./labelled.tsx";

export function Input({ className, ...props }: ComponentProps<"input">): ReactNode {
  return <input {...useLabelled()} className={clsx("control", className)} {...props} />;
}

export function Textarea({ className, ...props }: ComponentProps<"textarea">): ReactNode {
  return <textarea rows={4} {...useLabelled()} className={clsx("control block py-1.5", className)} {...props} />;
}
