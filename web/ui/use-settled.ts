import { useEffect, useState } from "react";

const PAUSE_MS = 250;

/** `text`, once it has stopped changing, so that typing does not ask the server at every key. */
export function useSettled<T extends string | undefined>(text: T): T {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(text), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return settled;
}
