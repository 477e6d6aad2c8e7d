import { type RefObject, useLayoutEffect, useRef, useState } from "react";
import { ROW_HEIGHT, scrollTopShowing, type Viewport } from "./row-window.ts";

export interface GridView {
  scroller: RefObject<HTMLDivElement | null>;
  viewport: Viewport;
  /** Scrolls to a row and draws it at once. The browser reports a scroll a frame later, and a key may come before that. */
  showRow: (position: number) => void;
}

/** Follows the size and position of a scroller whose header is one row high. */
export function useViewport(count: number): GridView {
  const scroller = useRef<HTMLDivElement>(null);
  const [box, setBox] = useState({ height: 0, scrollTop: 0 });

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return undefined;
    const measure = (): void => setBox(boxOf(element));
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    element.addEventListener("scroll", measure, { passive: true });
    measure();
    return () => {
      observer.disconnect();
      element.removeEventListener("scroll", measure);
    };
  }, []);

  function showRow(position: number): void {
    const element = scroller.current;
    if (!element) return;
    element.scrollTop = scrollTopShowing({ count, ...boxOf(element) }, position);
    setBox(boxOf(element));
  }

  return { scroller, viewport: { count, ...box }, showRow };
}

function boxOf({ clientHeight, scrollTop }: HTMLElement): Omit<Viewport, "count"> {
  return { height: Math.max(0, clientHeight - ROW_HEIGHT), scrollTop };
}
