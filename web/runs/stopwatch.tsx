import { type ReactNode, useEffect, useState } from "react";
import { formatDuration } from "../ui/quantities.ts";

export function Stopwatch({ since }: { since: string }): ReactNode {
  const seconds = Math.max(0, Math.floor((useNow(true) - Date.parse(since)) / 1000));
  return seconds < 60 ? `${seconds} s` : formatDuration(seconds * 1000);
}

/** The time, which moves on each second while `ticks`. */
export function useNow(ticks: boolean): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    if (!ticks) return undefined;
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, [ticks]);
  return now;
}
