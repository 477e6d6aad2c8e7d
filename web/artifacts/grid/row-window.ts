export const ROW_HEIGHT = 34;

/** Browsers cut an element off at 17 to 33 million pixels, which a million rows pass. Past this, scrolling is geared. */
const TALLEST = 8_000_000;
const OVERSCAN = 6;

export interface Viewport {
  count: number;
  /** The height that rows can be seen in. */
  height: number;
  scrollTop: number;
}

/** Which rows to draw, and the blank space above and below them. */
export interface RowWindow {
  start: number;
  end: number;
  above: number;
  below: number;
}

/** How many pixels of rows pass for each pixel scrolled. */
function scrollRatio({ count, height }: Viewport): number {
  return count * ROW_HEIGHT > TALLEST ? (count * ROW_HEIGHT - height) / (TALLEST - height) : 1;
}

export function rowWindow(viewport: Viewport): RowWindow {
  const { count, height } = viewport;
  const total = Math.min(count * ROW_HEIGHT, TALLEST);
  const scrollTop = Math.max(0, Math.min(viewport.scrollTop, total - height));
  const rowsTop = scrollTop * scrollRatio(viewport);
  // At a ratio above 1, rows cannot start above the top of the content, nor end below its bottom.
  const earliest = Math.ceil((rowsTop - scrollTop) / ROW_HEIGHT);
  const start = Math.max(earliest, Math.floor(rowsTop / ROW_HEIGHT) - OVERSCAN);
  const end = Math.min(count, Math.ceil((rowsTop + height) / ROW_HEIGHT) + OVERSCAN);
  const above = scrollTop - (rowsTop - start * ROW_HEIGHT);
  return { start, end, above, below: Math.max(0, total - above - (end - start) * ROW_HEIGHT) };
}

/** The nearest scroll position that shows the whole of a row. */
export function scrollTopShowing(viewport: Viewport, row: number): number {
  const ratio = scrollRatio(viewport);
  const earliest = Math.ceil(((row + 1) * ROW_HEIGHT - viewport.height) / ratio);
  return Math.min(Math.max(viewport.scrollTop, earliest), Math.floor((row * ROW_HEIGHT) / ratio));
}
