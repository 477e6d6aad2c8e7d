import type { ReactNode } from "react";
import type { Detail } from "../../shared/change/diff.ts";
import { PROSE_KEYS } from "../../shared/change/merge-text.ts";
import { FREE_JSON } from "../../shared/change/merge-value.ts";
import { useAppNames } from "../api/use-all-apps.ts";
import { useGroupNames } from "../api/use-directory.ts";
import { Added, LineDiff, Removed, WordDiff } from "./text-diff.tsx";

export function isCode(key: string): boolean {
  return key === "script_code" || FREE_JSON.has(key);
}

export function isText({ key }: Pick<Detail, "key">): boolean {
  return isCode(key) || PROSE_KEYS.has(key);
}

/** One setting: a text as a diff beneath its label, anything else as old → new beside it. */
export function ChangeRow({ change: { kind, label, key, words } }: { change: Detail }): ReactNode {
  if (isText({ key })) {
    return (
      <div className="border-t">
        {label && <p className="px-3.5 pt-2 text-muted">{label}</p>}
        {isCode(key) ? <LineDiff {...words} /> : <WordDiff {...words} />}
      </div>
    );
  }
  const shown = (value: string): ReactNode =>
    key === "app_id" || key === "apps" ? <AppNames ids={value} /> : <GroupNames text={value} />;
  return (
    <div className="flex gap-3 border-t px-3.5 py-2">
      <p className="wrap-anywhere w-1/3 max-w-46 shrink-0 text-muted">{kind === "renamed" ? "Renamed" : label}</p>
      <p className="wrap-anywhere min-w-0">
        {kind !== "added" && <Removed>{shown(words.before)}</Removed>}
        {kind !== "added" && kind !== "removed" && " → "}
        {kind !== "removed" && <Added>{shown(words.after)}</Added>}
      </p>
    </div>
  );
}

function GroupNames({ text }: { text: string }): ReactNode {
  return useGroupNames(text);
}

function AppNames({ ids }: { ids: string }): ReactNode {
  const names = useAppNames();
  return ids.replace(/[^, ]+/g, (id) => names?.get(id) ?? id);
}
