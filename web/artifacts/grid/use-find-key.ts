import { type RefObject, useEffect, useRef } from "react";

interface Searchable {
  box: HTMLInputElement;
  /** The section that shows its table. */
  region: Element;
  isMain: boolean;
}

const searchables = new Set<Searchable>();

function areaInView({ region }: Searchable): number {
  const { top, bottom, width } = region.getBoundingClientRect();
  return Math.max(0, Math.min(bottom, innerHeight) - Math.max(top, 0)) * width;
}

/** The innermost table that has the keyboard, or else the page's main one, unless the reader is at work elsewhere. */
function wanted(): Searchable | undefined {
  const focused = document.activeElement;
  const all = [...searchables].sort((a, b) => areaInView(a) - areaInView(b));
  const around = all.find(({ region }) => region.contains(focused));
  if (around) return around;
  const dialog = focused?.closest("[role=dialog]");
  if (dialog) return all.findLast(({ region }) => dialog.contains(region));
  if (focused?.closest("textarea, [contenteditable=true]")) return undefined;
  return all.findLast((each) => each.isMain && areaInView(each) > 0);
}

function onKeyDown(event: KeyboardEvent): void {
  const isFind = (event.ctrlKey || event.metaKey) && !event.altKey && !event.shiftKey && /^f$/i.test(event.key);
  const box = isFind && !event.defaultPrevented ? wanted()?.box : undefined;
  // A second press is left to the browser, for the rest of the page.
  if (!box || box === document.activeElement) return;
  event.preventDefault();
  box.focus();
  box.select();
}

/** A browser finds only the rows that are drawn, so Ctrl+F goes to the search box that is given this ref. */
export function useFindKey(isMain: boolean): RefObject<HTMLInputElement | null> {
  const ref = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const box = ref.current;
    const region = box?.closest("section");
    if (!box || !region) return undefined;
    const searchable = { box, region, isMain };
    searchables.add(searchable);
    addEventListener("keydown", onKeyDown);
    return () => {
      searchables.delete(searchable);
      if (searchables.size === 0) removeEventListener("keydown", onKeyDown);
    };
  }, [isMain]);
  return ref;
}
