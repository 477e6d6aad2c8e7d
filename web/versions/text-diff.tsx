import { clsx } from "clsx";
import { type ChangeObject, diffLines, diffWordsWithSpace } from "diff";
import { type ReactNode, useMemo } from "react";
import { splitAtPictures } from "../../shared/embedded-image.ts";
import { WithPictures } from "../ui/with-pictures.tsx";

/** Past this many edits a text is shown as rewritten, since a finer diff would be slow and unreadable. */
const OPTIONS = { maxEditLength: 2000 };
const CONTEXT_LINES = 2;

interface Texts {
  before: string;
  after: string;
}

type Run = Pick<ChangeObject<string>, "value" | "added" | "removed">;

export function Removed({ children }: { children: ReactNode }): ReactNode {
  return <del className="rounded-xs bg-danger-soft text-danger [&_img]:border-2 [&_img]:border-danger">{children}</del>;
}

export function Added({ children }: { children: ReactNode }): ReactNode {
  return (
    <ins className="rounded-xs bg-success-soft text-success no-underline [&_img]:border-2 [&_img]:border-success">
      {children}
    </ins>
  );
}

function Differing({ children }: { children: ReactNode }): ReactNode {
  return (
    <mark className="rounded-xs bg-warning-soft text-warning [&_img]:border-2 [&_img]:border-warning">{children}</mark>
  );
}

interface MarkedWordsProps {
  text: string;
  against: string;
  Mark?: typeof Differing;
}

/** A text, with the words that the other one lacks marked. */
export function MarkedWords({ text, against, Mark = Differing }: MarkedWordsProps): ReactNode {
  const runs = useMemo(() => keyed(diffWords({ before: against, after: text })), [text, against]);
  return runs.map(({ key, value, added, removed }) => {
    const words = !removed && <WithPictures key={key} text={value} />;
    return added ? <Mark key={key}>{words}</Mark> : words;
  });
}

/** Unicode's private use area, whose characters mean nothing of their own. */
const STAND_INS = /[\uE000-\uF8FF]/g;
const FIRST_STAND_IN = 0xe000;

/** A picture is compared as one character, so it is the same or it is not, and its bytes are never cut apart. */
function diffWords(texts: Texts): Run[] {
  const hidden: string[] = [];
  function standIn(text: string): string {
    if (!hidden.includes(text)) hidden.push(text);
    return String.fromCharCode(FIRST_STAND_IN + hidden.indexOf(text));
  }
  const hide = (text: string): string =>
    splitAtPictures(text)
      .map((part) =>
        typeof part === "string" ? part.replace(STAND_INS, standIn) : standIn(text.slice(part.start, part.end)),
      )
      .join("");
  const runs = diffWordsWithSpace(hide(texts.before), hide(texts.after), OPTIONS);
  const reveal = (sign: string): string => hidden[sign.charCodeAt(0) - FIRST_STAND_IN] ?? sign;
  return runs?.map((run) => ({ ...run, value: run.value.replace(STAND_INS, reveal) })) ?? rewritten(texts);
}

/** Prose, old beside new. */
export function WordDiff({ before, after }: Texts): ReactNode {
  const column = "wrap-anywhere min-w-0 flex-1 whitespace-pre-wrap px-3.5 py-2.5 leading-5.5";
  return (
    <div className="flex divide-x">
      {before && (
        <p className={column}>
          <MarkedWords text={before} against={after} Mark={Removed} />
        </p>
      )}
      {after && (
        <p className={column}>
          <MarkedWords text={after} against={before} Mark={Added} />
        </p>
      )}
    </div>
  );
}

/** Code, line by line, with long unchanged stretches folded. */
export function LineDiff({ before, after }: Texts): ReactNode {
  const lines = useMemo(() => {
    const runs = diffLines(before, after, { ...OPTIONS, ignoreNewlineAtEof: true }) ?? rewritten({ before, after });
    return keyed(runs.flatMap((run, index) => linesOf(run, index === 0, index === runs.length - 1)));
  }, [before, after]);
  return (
    <div className="py-1.5 font-mono text-sm leading-5">
      {lines.map(({ key, value, added, removed }) => (
        <div
          key={key}
          className={clsx(
            "flex px-3.5",
            added && "bg-success-soft text-success",
            removed && "bg-danger-soft text-danger",
          )}
        >
          <span className="w-4 shrink-0 select-none">{added ? "+" : removed ? "−" : ""}</span>
          <span className="wrap-anywhere min-h-5 min-w-0 whitespace-pre-wrap">
            <WithPictures text={value} />
          </span>
        </div>
      ))}
    </div>
  );
}

function linesOf(run: Run, isFirst: boolean, isLast: boolean): Run[] {
  const lines = run.value.replace(/\n$/, "").split("\n");
  const [head, tail] = [isFirst ? 0 : CONTEXT_LINES, isLast ? 0 : CONTEXT_LINES];
  const folded = run.added || run.removed ? 0 : lines.length - head - tail;
  const shown = folded > 1 ? lines.toSpliced(head, folded, `⋯ ${folded} unchanged lines`) : lines;
  return shown.map((value) => ({ ...run, value }));
}

function rewritten({ before, after }: Texts): Run[] {
  return [
    { value: before, added: false, removed: true },
    { value: after, added: true, removed: false },
  ];
}

function keyed(runs: Run[]): (Run & { key: number })[] {
  return runs.map((run, key) => ({ ...run, key }));
}
