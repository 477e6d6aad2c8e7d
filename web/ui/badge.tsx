import { clsx } from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import type { Format } from "../../shared/app/data-type.ts";
import { TONE_CLASSES, type Tone } from "./tone.ts";

interface BadgeProps extends ComponentProps<"span"> {
  tone?: Tone;
  icon?: LucideIcon;
}

export function Badge({ tone = "neutral", icon: Icon, className, children, ...props }: BadgeProps): ReactNode {
  return (
    <span
      className={clsx(
        "inline-flex h-4.5 shrink-0 items-center gap-1 whitespace-nowrap rounded-full px-1.75 font-medium text-xs",
        TONE_CLASSES[tone],
        className,
      )}
      {...props}
    >
      {Icon && <Icon size={11} />}
      {children}
    </span>
  );
}

/** A name that templates and conditions can use: a field, a port or a column. */
export function Chip({ className, ...props }: ComponentProps<"code">): ReactNode {
  return <code className={clsx("rounded-sm bg-accent-soft px-1 text-[0.92em] text-accent", className)} {...props} />;
}

/** The CSS colour of a format's tags, ports and edges. */
export function formatColor(format: Format): string {
  return `var(--color-${format})`;
}

export function FormatTag({ format }: { format: Format }): ReactNode {
  return (
    <span style={{ color: formatColor(format) }} className="shrink-0 font-mono font-normal text-[0.85em]">
      {format}
    </span>
  );
}
