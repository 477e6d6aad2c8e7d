import { clsx } from "clsx";
import type { ReactNode } from "react";

/** In milliseconds since 1970. */
export interface Stretch {
  from: number;
  to: number;
}

export function stretchOver(parts: Stretch[]): Stretch {
  return parts.reduce((whole, { from, to }) => ({ from: Math.min(whole.from, from), to: Math.max(whole.to, to) }));
}

interface TimeBarsProps {
  label: string;
  figure: string;
  bars: (Stretch & { color: string; waits?: boolean })[];
  within: Stretch;
}

/** One line of a timeline. The shortest bar still shows, even at the very end of its track. */
export function TimeBars({ label, figure, bars, within }: TimeBarsProps): ReactNode {
  const share = (ms: number): string => `${(ms / Math.max(1, within.to - within.from)) * 100}%`;
  return (
    <>
      <span className="flex items-baseline justify-between gap-3">
        <span className="truncate">{label}</span>
        <span className="shrink-0 text-muted text-sm tabular-nums">{figure}</span>
      </span>
      <span className="relative mt-1 block h-2 rounded-xs bg-fill">
        {bars.map(({ from, to, color, waits }) => (
          <span
            key={`${from} ${to} ${waits}`}
            style={{
              left: `min(${share(from - within.from)}, 100% - 3px)`,
              width: share(to - from),
              background: color,
            }}
            className={clsx("absolute inset-y-0 min-w-0.75 rounded-xs", waits && "opacity-30")}
          />
        ))}
      </span>
    </>
  );
}
