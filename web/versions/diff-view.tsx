import { Equal } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import type { AppDefinition } from "../../shared/app/definition.ts";
import { diffDefinitions } from "../../shared/change/diff.ts";
import { FORM_UID } from "../../shared/change/gestures/link.ts";
import { sameJson } from "../../shared/json.ts";
import type { Difference } from "../canvas/scene.ts";
import { DIFFERENCE_LOOKS } from "../canvas/scene.ts";
import { useChildAppNames, useRecords } from "../canvas/use-scene.ts";
import { SceneCanvas } from "../canvas/view-canvas.tsx";
import { Badge } from "../ui/badge.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { Tabs } from "../ui/tabs.tsx";
import { ChangeList } from "./change-list.tsx";
import { comparableJson } from "./comparable-json.ts";
import { type DiffScene, drawDiff } from "./draw-diff.ts";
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

interface DiffCanvasProps {
  label: string;
  scene: DiffScene;
  /** A node's uid. */
  selected: string | undefined;
  onSelect: (uid: string | undefined) => void;
}

function DiffCanvas({ label, scene, selected, onSelect }: DiffCanvasProps): ReactNode {
  const selection = useMemo(() => new Set(selected ? [selected] : []), [selected]);
  const nodes = useRecords(scene.nodes, selection);
  return <SceneCanvas label={label} nodes={nodes} edges={scene.edges} frames={scene.frames} onSelect={onSelect} />;
}

const KINDS: readonly Difference[] = ["added", "changed", "removed"];

/** How many stages and edges were added, changed and removed. */
function DiffCounts({ scene: { nodes, edges } }: { scene: DiffScene }): ReactNode {
  const stages = nodes.filter(({ id }) => id !== FORM_UID).map(({ data }) => data.difference?.kind);
  return (
    <>
      <Counts title="Stages" states={stages} />
      <Counts title="Edges" states={edges.map(({ data }) => data.state)} />
    </>
  );
}

function Counts({ title, states }: { title: string; states: (string | undefined)[] }): ReactNode {
  const counts = KINDS.map((kind) => ({ kind, count: states.filter((state) => state === kind).length }));
  if (counts.every(({ count }) => count === 0)) return null;
  return (
    <p className="flex items-center gap-1.5 text-muted text-sm">
      {title}
      {counts.map(
        ({ kind, count }) =>
          count > 0 && (
            <Badge key={kind} tone={DIFFERENCE_LOOKS[kind].tone}>
              {DIFFERENCE_LOOKS[kind].sign} {count} {kind}
            </Badge>
          ),
      )}
    </p>
  );
}
