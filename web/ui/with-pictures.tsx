import { type ReactNode, useMemo } from "react";
import { splitAtPictures } from "../../shared/embedded-image.ts";

export const PICTURE_CLASSES = "my-1 inline-block max-h-64 max-w-full rounded-sm border align-bottom";

/** Plain text, but for the pictures whose bytes are written out in it. */
export function WithPictures({ text }: { text: string }): ReactNode {
  const parts = useMemo(() => splitAtPictures(text), [text]);
  return parts.map((part) =>
    typeof part === "string" ? (
      part
    ) : (
      <img key={part.start} src={part.src} alt={part.alt || "Picture"} className={PICTURE_CLASSES} />
    ),
  );
}
