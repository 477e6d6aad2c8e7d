import { clsx } from "clsx";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import type { Format } from "../../shared/app/data-type.ts";
import { isRecord, type Json, jsonIn } from "../../shared/json.ts";
import { formatCount } from "../ui/quantities.ts";
import { inertHtml } from "./inert-html.ts";
import { Markdown } from "./markdown.tsx";
import { PlainText } from "./plain-text.tsx";

export type TextFormat = Extract<Format, "markdown" | "json" | "html" | "code">;

/** Past this, laying a page out would hold up our own. */
const LONGEST_HTML = 3_000_000;

interface TextViewProps {
  text: string;
  format: TextFormat;
  label: string;
  /** Of `code`. */
  language?: string;
}

export function TextView({ text, format, label, language }: TextViewProps): ReactNode {
  if (format === "html" && text.length <= LONGEST_HTML) {
    return (
      <iframe
        title={label}
        sandbox=""
        srcDoc={inertHtml(text)}
        className="scheme-light h-120 min-h-0 w-full flex-auto bg-[Canvas]"
      />
    );
  }
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div tabIndex={0} className="min-h-0 flex-auto overflow-auto px-4 py-3 -outline-offset-2">
      {text.trim() === "" ? (
        <p className="text-muted">This is empty.</p>
      ) : format === "markdown" ? (
        <Markdown text={text} />
      ) : format === "json" ? (
        <JsonView text={text} />
      ) : (
        <PlainText text={text} language={language} />
      )}
    </div>
  );
}

const PAGE = 100;
const LONGEST_STRING = 2000;

/** A tree, or the text itself while it is not JSON. */
function JsonView({ text }: { text: string }): ReactNode {
  const value = useMemo(() => jsonIn(text), [text]);
  if (value === undefined) return <PlainText text={text} />;
  return (
    <div className="wrap-anywhere font-mono text-sm leading-5.5">
      <Node value={value} room={PAGE * 5} />
    </div>
  );
}

interface NodeProps<T = Json> {
  name?: string;
  value: T;
  /** How many lines it may show unasked. Its members share them, which bounds the whole tree. */
  room: number;
}

function Node({ name, value, room }: NodeProps): ReactNode {
  if (Array.isArray(value) || isRecord(value)) return <Branch name={name} value={value} room={room} />;
  return (
    <div className="pl-4">
      {name !== undefined && <span className="text-muted">{name}: </span>}
      {typeof value === "string" ? <Text value={value} /> : <span className="text-info">{String(value)}</span>}
    </div>
  );
}

function Text({ value }: { value: string }): ReactNode {
  const [shown, setShown] = useState(LONGEST_STRING);
  return (
    <>
      <span className="whitespace-pre-wrap text-success">"{value.slice(0, shown)}"</span>
      {value.length > shown && (
        <More what={formatCount(value.length - shown, "character")} onClick={() => setShown(shown + 50_000)} />
      )}
    </>
  );
}

function Branch({ name, value, room }: NodeProps<Extract<Json, object>>): ReactNode {
  const members = useMemo(() => Object.entries(value), [value]);
  const firstPage = Math.min(members.length, PAGE);
  const [isOpen, setOpen] = useState(firstPage <= room);
  const [shown, setShown] = useState(PAGE);
  const summary = Array.isArray(value)
    ? `[${formatCount(members.length, "item")}]`
    : `{${formatCount(members.length, "key")}}`;
  return (
    <div>
      <button
        type="button"
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
        className="flex text-left text-muted hover:text-ink"
      >
        <ChevronRight size={12} className={clsx("mt-1.25 mr-1", isOpen && "rotate-90")} />
        <span>
          {name !== undefined && <span className="text-ink">{name} </span>}
          {summary}
        </span>
      </button>
      {isOpen && (
        <div className="ml-1.5 border-l pl-2">
          {members.slice(0, shown).map(([key, member]) => (
            <Node key={key} name={key} value={member} room={room / firstPage - 1} />
          ))}
          {members.length > shown && (
            <More
              what={formatCount(members.length - shown, "entry", "entries")}
              onClick={() => setShown(shown + PAGE * 5)}
            />
          )}
        </div>
      )}
    </div>
  );
}

function More({ what, onClick }: { what: string; onClick: () => void }): ReactNode {
  return (
    <button type="button" className="link ml-4 font-sans" onClick={onClick}>
      Show more ({what} left)
    </button>
  );
}
