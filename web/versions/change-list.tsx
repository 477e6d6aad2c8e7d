import { ChevronRight, FlaskConical, Settings2, StickyNote } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import type { Change } from "../../shared/change/diff.ts";
import { FORM_UID } from "../../shared/change/gestures/link.ts";
import type { Subject } from "../../shared/change/subject.ts";
import { StageIcon } from "../kinds/stage-icon.tsx";
import { Badge } from "../ui/badge.tsx";
import { ChangeRow, isText } from "./change-row.tsx";

const CARD = "shrink-0 scroll-my-4 overflow-hidden rounded-lg border bg-surface aria-[current=true]:border-agent";
const HEADING = "flex h-10.5 items-center gap-2 px-3";

interface ChangeListProps {
  changes: readonly Change[];
  /** The uid of a node of the canvas. Its cards are opened and brought into view. */
  selected?: string;
}

/** Changes in words: a card for each stage, field or note, and one for the App's own settings. */
export function ChangeList({ changes, selected }: ChangeListProps): ReactNode {
  const groups = new Map<string, Change[]>();
  for (const change of changes.toSorted((a, b) => rankOf(a) - rankOf(b))) {
    groups.set(change.subject.uid, [...(groups.get(change.subject.uid) ?? []), change]);
  }
  const list = useRef<HTMLUListElement>(null);
  useEffect(() => {
    if (selected) list.current?.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
  }, [selected]);
  return (
    <ul ref={list} aria-label="Changes" className="flex flex-col gap-3">
      {[...groups].map(([uid, group]) => {
        const isSelected = selected !== undefined && group.some((change) => nodeOf(change) === selected);
        return (
          <li key={uid} aria-current={isSelected} className={CARD}>
            <SubjectCard changes={group} isSelected={isSelected} />
          </li>
        );
      })}
    </ul>
  );
}

/** The uid of the node that a change shows on. The App's own settings have none, and give an empty one. */
export function nodeOf({ key, subject }: Change): string {
  return subject.kind === "field" || key === "input_schema" ? FORM_UID : subject.uid;
}

/** Edits come first, then what was added whole, then what was removed. */
function rankOf({ kind, label }: Change): number {
  return label === "" ? ["added", "removed"].indexOf(kind) : -1;
}

function SubjectCard({ changes, isSelected }: { changes: Change[]; isSelected: boolean }): ReactNode {
  const [first] = changes;
  if (!first) return null;
  if (first.label === "") return <WholeCard change={first} isOpen={isSelected} />;
  const isOneText = changes.length === 1 && isText(first);
  return (
    <>
      <div className={HEADING}>
        <SubjectName subject={first.subject} />
        {isOneText && <span className="text-muted">{first.label}</span>}
      </div>
      {changes.map((change) => (
        <ChangeRow key={`${change.kind} ${change.path}`} change={isOneText ? { ...change, label: "" } : change} />
      ))}
    </>
  );
}

/** Something added or removed whole. It opens to show what it holds. */
function WholeCard({ change, isOpen }: { change: Change; isOpen: boolean }): ReactNode {
  return (
    <details open={isOpen} className="group">
      <summary className={`${HEADING} cursor-pointer list-none -outline-offset-2 hover:bg-subtle`}>
        <SubjectName subject={change.subject} />
        <Badge tone={change.kind === "added" ? "success" : "danger"}>{change.kind}</Badge>
        <ChevronRight size={14} className="ml-auto shrink-0 group-open:rotate-90" />
      </summary>
      {change.contents.map((content) => (
        <ChangeRow key={content.label} change={content} />
      ))}
    </details>
  );
}

function SubjectName({ subject: { kind, name } }: { subject: Subject }): ReactNode {
  if (kind === "settings" || kind === "note" || kind === "example") {
    const Icon = { settings: Settings2, note: StickyNote, example: FlaskConical }[kind];
    const title = { settings: "App details", note: "Note", example: name }[kind];
    return (
      <>
        <span className="inline-flex size-6.5 items-center justify-center rounded-md bg-fill text-muted">
          <Icon size={15} />
        </span>
        <span className="truncate font-semibold">{title}</span>
        {kind === "example" && <span className="text-muted">Example</span>}
      </>
    );
  }
  return (
    <>
      <StageIcon kind={kind === "field" ? "form" : kind} />
      <span className="truncate font-semibold">{name}</span>
      {kind === "field" && <span className="text-muted">Field</span>}
    </>
  );
}
