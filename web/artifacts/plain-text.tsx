import { clsx } from "clsx";
import { type ReactNode, useState } from "react";
import { picturesIn } from "../../shared/embedded-image.ts";
import { Button } from "../ui/button.tsx";
import { formatCount } from "../ui/quantities.ts";
import { WithPictures } from "../ui/with-pictures.tsx";
import { Code } from "./code.tsx";

const PAGE = 100_000;

interface PlainTextProps {
  text: string;
  language?: string;
  showsPictures?: boolean;
}

/** Where so many characters end. A picture counts as none, and so is never cut. */
function endWithPictures(text: string, characters: number): number {
  return picturesIn(text).reduce((at, { start, end }) => (start < at ? at + end - start : at), characters);
}

/** Long text comes a page at a time, since laying out megabytes freezes the tab. Each line of prose runs its own way. */
export function PlainText({ text, language, showsPictures }: PlainTextProps): ReactNode {
  const [shown, setShown] = useState(PAGE);
  const end = showsPictures ? endWithPictures(text, shown) : shown;
  return (
    <>
      <pre
        className={clsx(
          "wrap-anywhere whitespace-pre-wrap font-mono text-sm [font-variant-ligatures:none]",
          !language && "[unicode-bidi:plaintext]",
        )}
      >
        {showsPictures ? (
          <WithPictures text={text.slice(0, end)} />
        ) : (
          <Code text={text.slice(0, end)} language={language} />
        )}
      </pre>
      {text.length > end && (
        <Button size="sm" className="mt-2" onClick={() => setShown(shown + PAGE)}>
          Show more ({formatCount(text.length - end, "character")} left)
        </Button>
      )}
    </>
  );
}
