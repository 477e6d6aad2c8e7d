import { clsx } from "clsx";
import { type ReactNode, useId, useState } from "react";
import type { Clash, Resolution, Side } from "../../shared/change/clash.ts";
import { useGroupNames } from "../api/use-directory.ts";
import { Input, Textarea } from "../ui/input.tsx";
import { Notice } from "../ui/notice.tsx";
import { NumberBox } from "../ui/number-box.tsx";
import { isCode, isText } from "./change-row.tsx";
import { MarkedWords } from "./text-diff.tsx";

const SIDES = [
  { side: "mine", other: "theirs" },
  { side: "theirs", other: "mine" },
] as const;

const CHOICE = "flex items-center gap-2 px-3.5 py-2.5 has-disabled:text-muted";

/** What choosing a side is called, for one clash and for all. */
export type SideWords = Record<Side, { one: string; all: string }>;

interface ClashCardProps {
  clash: Clash;
  words: SideWords;
  labels: Record<Side, string>;
  /** Why the server did not take the last resolution. */
  refused: string | undefined;
  resolution: Resolution | undefined;
  onResolve: (resolution: Resolution) => void;
}

export function ClashCard({ clash, words, labels, refused, resolution, onResolve }: ClashCardProps): ReactNode {
  const radio = { type: "radio", name: useId(), className: "size-3.5 shrink-0 accent-ink" };
  const { setting } = clash;
  const told = { mine: useGroupNames(clash.mine), theirs: useGroupNames(clash.theirs) };
  const editor = setting && editorFor(setting);
  // What was typed outlives a look at the other choices.
  const [typed, setTyped] = useState<{ value: unknown }>();
  const isEditing = typeof resolution === "object";
  const startValue = (resolution === "theirs" ? setting?.theirs : setting?.mine) ?? setting?.theirs ?? setting?.mine;

  function edit(value: unknown): void {
    setTyped({ value });
    onResolve({ value });
  }

  return (
    <fieldset className="min-w-0 shrink-0 overflow-hidden rounded-lg border bg-surface">
      <legend className="wrap-anywhere float-left w-full border-b px-3.5 py-2.5 font-semibold">{clash.message}</legend>
      <div className="clear-both flex max-sm:flex-col max-sm:divide-y sm:divide-x">
        {SIDES.map(({ side, other }) => (
          <div key={side} className={clsx("min-w-0 flex-1", resolution === side && "bg-subtle")}>
            <label className={CHOICE}>
              <input
                {...radio}
                checked={resolution === side}
                disabled={clash.barred === side}
                onChange={() => onResolve(side)}
              />
              <span className="shrink-0 font-medium">{words[side].one}</span>{" "}
              <span className="truncate text-muted">{labels[side]}</span>
            </label>
            <p
              className={clsx(
                "wrap-anywhere whitespace-pre-wrap px-3.5 pb-3 leading-5.5",
                setting && isCode(setting.key) && "font-mono text-sm",
              )}
            >
              {setting && clash[side] ? (
                <MarkedWords text={told[side]} against={told[other]} />
              ) : (
                clash[side] || "Empty"
              )}
            </p>
          </div>
        ))}
      </div>
      {editor && (
        <div className={clsx("border-t", isEditing && "bg-subtle")}>
          <label className={CHOICE}>
            <input {...radio} checked={isEditing} onChange={() => onResolve(typed ?? { value: startValue })} />
            <span className="font-medium">Edit</span> <span className="text-muted">Write what it should be</span>
          </label>
          {isEditing && (
            <div className="px-3.5 pb-3">
              <ClashEditor editor={editor} value={resolution.value} onChange={edit} />
            </div>
          )}
        </div>
      )}
      {refused && (
        <Notice tone="danger" className="rounded-none">
          {refused}
        </Notice>
      )}
    </fieldset>
  );
}

const LABEL = "Edited value";
const MS_IN_A_MINUTE = 60_000;

/** These are picked from a list, not written. */
const PICKED_KEYS: ReadonlySet<string> = new Set([
  "app_id",
  "apps",
  "dynamic_default",
  "format",
  "on_error",
  "provider",
  "script_lang",
  "stage_type",
  "tool",
  "type",
]);

type Editor = "line" | "prose" | "code" | "number" | "minutes";

/** Undefined for a setting that would have to be typed as JSON. */
function editorFor({ key, mine, theirs }: NonNullable<Clash["setting"]>): Editor | undefined {
  const values = [mine, theirs].filter((value) => value !== null);
  if (values.every((value) => typeof value === "number")) return key.endsWith("_ms") ? "minutes" : "number";
  if (PICKED_KEYS.has(key) || !values.every((value) => typeof value === "string")) return undefined;
  if (isCode(key)) return "code";
  return isText({ key }) || values.some((value) => value.includes("\n")) ? "prose" : "line";
}

interface ClashEditorProps {
  editor: Editor;
  value: unknown;
  onChange: (value: string | number | null) => void;
}

function ClashEditor({ editor, value, onChange }: ClashEditorProps): ReactNode {
  if (editor === "number" || editor === "minutes") {
    const stored = (typed: number): number => (editor === "minutes" ? Math.round(typed * MS_IN_A_MINUTE) : typed);
    const shown = (held: number): number => (editor === "minutes" ? Number((held / MS_IN_A_MINUTE).toFixed(4)) : held);
    return (
      <div className="flex items-center gap-2 text-muted">
        <NumberBox
          aria-label={editor === "minutes" ? `${LABEL}, in minutes` : LABEL}
          placeholder="Not set"
          className="w-32! text-ink"
          value={typeof value === "number" ? shown(value) : String(value ?? "")}
          onChange={(typed) => onChange(typeof typed === "number" ? stored(typed) : typed || null)}
        />
        {editor === "minutes" && "minutes"}
      </div>
    );
  }
  const text = String(value ?? "");
  if (editor === "line")
    return <Input aria-label={LABEL} value={text} onChange={({ target }) => onChange(target.value)} />;
  return (
    <Textarea
      aria-label={LABEL}
      rows={Math.min(14, text.split("\n").length + 2)}
      spellCheck={editor === "prose"}
      className={clsx(editor === "code" && "font-mono text-sm")}
      value={text}
      onChange={({ target }) => onChange(target.value)}
    />
  );
}
