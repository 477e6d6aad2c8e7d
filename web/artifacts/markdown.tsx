import { lazy, type ReactNode, Suspense, useDeferredValue } from "react";
import { withPicturesNamed } from "../../shared/embedded-image.ts";
import { PlainText } from "./plain-text.tsx";

const FormattedMarkdown = lazy(() => import("./formatted-markdown.tsx"));

/** Parsing is one uninterruptible step, which takes about a second at this length. */
const LONGEST_FORMATTED = 120_000;
const LONGEST_WITH_PICTURES = 5_000_000;

/** `text` may still be growing: formatting falls behind rather than holding up the page. */
export function Markdown({ text }: { text: string }): ReactNode {
  const settled = useDeferredValue(text);
  if (settled.length > LONGEST_WITH_PICTURES || withPicturesNamed(settled).length > LONGEST_FORMATTED) {
    return (
      <div>
        <p className="mb-2 text-muted text-sm">This is too long to format, so it is shown as written.</p>
        <PlainText text={settled} showsPictures />
      </div>
    );
  }
  return (
    <Suspense
      fallback={
        <p className="wrap-anywhere whitespace-pre-wrap [unicode-bidi:plaintext]">{withPicturesNamed(settled)}</p>
      }
    >
      <FormattedMarkdown text={settled} />
    </Suspense>
  );
}
