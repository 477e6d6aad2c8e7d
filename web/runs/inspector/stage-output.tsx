import { skipToken, useQuery } from "@tanstack/react-query";
import { PackageOpen } from "lucide-react";
import type { ReactNode } from "react";
import type { Stage } from "../../../shared/app/stage.ts";
import { type Artifact, hasEnded } from "../../../shared/run/run.ts";
import { stageView } from "../../../shared/run/run-view.ts";
import { useTRPC } from "../../api/trpc.ts";
import { EmptyState } from "../../ui/empty-state.tsx";
import type { LiveRun } from "../live-run.ts";
import { ArtifactCard } from "./artifact-card.tsx";

interface StageOutputProps {
  run: LiveRun;
  stage: Stage;
  /** Under `for_each`, the item whose own output comes first. */
  item: number | null;
}

export function StageOutput({ run: { id, view }, stage, item }: StageOutputProps): ReactNode {
  const { artifacts, trace } = stageView(view, stage.id);
  const itemEnded = hasEnded(view.status) || trace.some((line) => line.kind === "item_ended" && line.item === item);
  const { data: ofItem = [] } = useQuery(
    useTRPC().runs.artifacts.queryOptions(item !== null && itemEnded ? { id, stage_id: stage.id, item } : skipToken),
  );
  if (artifacts.length + ofItem.length === 0) {
    return (
      <EmptyState icon={PackageOpen} title={hasEnded(view.status) ? "It produced nothing" : "Nothing produced yet"} />
    );
  }
  return (
    <div className="flex flex-col gap-3 p-4">
      <Group heading="From this item" artifacts={ofItem} />
      <Group heading={item === null ? undefined : "From all items, gathered"} artifacts={artifacts} editableIn={id} />
    </div>
  );
}

interface GroupProps {
  heading?: string;
  artifacts: Artifact[];
  editableIn?: string;
}

function Group({ heading, artifacts, editableIn }: GroupProps): ReactNode {
  return (
    <>
      {heading && artifacts.length > 0 && <h3 className="-mb-1.5 text-muted text-sm">{heading}</h3>}
      {artifacts.map((artifact) => (
        <ArtifactCard key={artifact.id} title={artifact.def_id} artifact={artifact} editableIn={editableIn} />
      ))}
    </>
  );
}
