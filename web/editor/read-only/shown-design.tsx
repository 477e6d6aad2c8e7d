import { useNavigate, useSearch } from "@tanstack/react-router";
import { lazy, type ReactNode, Suspense } from "react";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { useApp } from "../../api/app.ts";
import { ReadOnlyCanvas } from "../../canvas/read-only-canvas.tsx";
import { starterAddress, starterKey, useAdditions, useStarters } from "../../triggers/starters.ts";
import { Loading } from "../../ui/loading.tsx";

const StarterPanel = lazy(async () => ({ default: (await import("../../triggers/starter-panel.tsx")).StarterPanel }));

/** An App that the viewer cannot change. Their triggers are still theirs to set up. */
export function ShownDesign({ definition }: { definition: AppDefinition }): ReactNode {
  const selected = useSearch({ from: "/workspace/apps/$appId/design", select: ({ stage }) => stage ?? null });
  const navigate = useNavigate({ from: "/apps/$appId/design" });
  const starter = useSearch({ from: "/workspace/apps/$appId/design", select: starterKey });
  const onPick = (key: string | undefined): void => void navigate({ search: starterAddress(key), replace: true });
  const starters = useStarters(starter);
  const additions = useAdditions((id) => onPick(`trigger:${id}`));
  const { can, archived_at } = useApp();
  const panel = starter && (
    <aside
      aria-label="Settings"
      className="flex min-h-0 shrink-0 flex-col max-md:h-2/3 max-md:border-t md:w-92 md:border-l md:has-data-wide:w-[min(48rem,55vw)]"
    >
      <Suspense fallback={<Loading />}>
        <StarterPanel starter={starter} onPick={onPick} />
      </Suspense>
    </aside>
  );
  return (
    <ReadOnlyCanvas
      starting={can.run && !archived_at ? { starters, selected: starter, onPick, additions } : undefined}
      panel={panel}
      definition={definition}
      selected={selected}
      onSelect={(id) => navigate({ search: { stage: id ?? undefined }, replace: true })}
    />
  );
}
