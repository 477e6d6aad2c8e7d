import { Equal } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import type { AppDefinition } from "../../shared/app/definition.ts";
import { diffDefinitions } from "../../shared/change/diff.ts";
import { sameJson } from "../../shared/change/same-json.ts";
import { useChildAppNames } from "../canvas/use-child-app-names.ts";
import { Badge } from "../ui/badge.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { Tabs } from "../ui/tabs.tsx";
import { ChangeList } from "./change-list.tsx";
import { comparableJson } from "./comparable-json.ts";
import { DiffCanvas } from "./diff-canvas.tsx";
import { DiffCounts } from "./diff-counts.tsx";
import { drawDiff } from "./draw-diff.ts";
import { ReachNotice } from "./reach-notice.tsx";
import { LineDiff } from "./text-diff.tsx";

const VIEWS = [
  { value: "overlay", label: "Overlay" },
  { value: "sides", label: "Side by side" },
  { value: "json", label: "JSON" },
] as const;
type View = (typeof VIEWS)[number]["value"];

interface DiffViewProps {
  before: AppDefinition;
  after: AppDefinition;
  beforeLabel: string;
  afterLabel: string;
  /** For a page that keeps the view in its address. */
  view?: View;
  onView?: (view: View) => void;
}

/** Two definitions on the canvas, and below it each change in words. It fills a flex column. */
export function DiffView({ before, after, beforeLabel, afterLabel, ...page }: DiffViewProps): ReactNode {
  const [ownView, setOwnView] = useState<View>("overlay");
  const { view = ownView, onView = setOwnView } = page;
  const [selected, setSelected] = useState<string>();
  const changes = useMemo(() => diffDefinitions(before, after), [before, after]);
  const appNames = useChildAppNames(before, after);
  const scenes = useMemo(() => drawDiff(before, after, changes, appNames), [before, after, changes, appNames]);
  const title = `${beforeLabel} → ${afterLabel}`;
  const picking = { selected, onSelect: setSelected };
  const heading = (
    <div className="flex min-w-0 flex-auto flex-wrap items-center gap-x-4 gap-y-1">
      <h2 className="truncate font-semibold">{title}</h2>
      <DiffCounts scene={scenes.overlay} />
    </div>
  );
  return (
    <Tabs label="View" tabs={VIEWS} value={view} onChange={onView} heading={heading} className="min-w-0 flex-1">
      {view === "json" && changes.length > 0 ? (
        <LineDiff before={comparableJson(before)} after={comparableJson(after)} />
      ) : (
        <>
          <div key={title} className="flex h-[43%] min-h-56 shrink-0 divide-x border-b">
            {view === "sides" ? (
              <>
                <Half label={beforeLabel}>
                  <DiffCanvas label={`Stages of ${beforeLabel}`} scene={scenes.before} {...picking} />
                </Half>
                <Half label={afterLabel}>
                  <DiffCanvas label={`Stages of ${afterLabel}`} scene={scenes.after} {...picking} />
                </Half>
              </>
            ) : (
              <DiffCanvas label={`Stages of ${beforeLabel} and ${afterLabel}`} scene={scenes.overlay} {...picking} />
            )}
          </div>
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
          <div tabIndex={0} className="flex min-h-40 flex-1 flex-col gap-3 overflow-y-auto p-4 -outline-offset-2">
            <ReachNotice before={before} after={after} />
            {changes.length > 0 ? (
              <ChangeList changes={changes} selected={selected} />
            ) : (
              <EmptyState icon={Equal} title="No changes">
                {beforeLabel} and {afterLabel} {sameJson(before, after) ? "are the same." : "differ only in layout."}
              </EmptyState>
            )}
          </div>
        </>
      )}
    </Tabs>
  );
}

function Half({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <div className="relative min-w-0 flex-1">
      {children}
      <Badge className="absolute top-2.5 left-2.5 border bg-raised!">{label}</Badge>
    </div>
  );
}
