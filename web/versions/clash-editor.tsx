import { clsx } from "clsx";
import type { ReactNode } from "react";
import type { Clash } from "../../shared/change/clash.ts";
import { Input } from "../ui/input.tsx";
import { NumberBox } from "../ui/number-box.tsx";
import { Textarea } from "../ui/textarea.tsx";
import { isCode, isText } from "./change-row.tsx";

const LABEL = "Edited value";
const MS_IN_A_MINUTE = 60_000;

/** These are picked from a list, not written. */
const PICKED_KEYS: ReadonlySet<string> = new Set([
  "app_id",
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
export function editorFor({ key, mine, theirs }: NonNullable<Clash["setting"]>): Editor | undefined {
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

export function ClashEditor({ editor, value, onChange }: ClashEditorProps): ReactNode {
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
