import { useLocation } from "@tanstack/react-router";
import { type RefObject, useEffect, useRef } from "react";

/** Scrolls to the element when the address names it, once it has loaded and so has its height. */
export function useShownByHash(name: string, isLoaded: boolean): RefObject<HTMLDivElement | null> {
  const ref = useRef<HTMLDivElement>(null);
  const isNamed = useLocation({ select: ({ hash }) => hash === name });
  useEffect(() => {
    if (isNamed && isLoaded) ref.current?.scrollIntoView();
  }, [isNamed, isLoaded]);
  return ref;
}
