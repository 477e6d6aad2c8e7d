import { skipToken, useQuery } from "@tanstack/react-query";
import { PackageOpen, Plug } from "lucide-react";
import type { ReactNode } from "react";
import { FORM, type Stage } from "../../../shared/app/stage.ts";
import { type Artifact, hasEnded } from "../../../shared/run/run.ts";
import { describeAnswer } from "../../../shared/run/run-title.ts";
import { stageView } from "../../../shared/run/run-view.ts";
import { useTRPC } from "../../api/trpc.ts";
import { ArtifactView } from "../../artifacts/artifact-view.tsx";
import { RevisableView } from "../../chat/revisable-view.tsx";
import { EmptyState } from "../../ui/empty-state.tsx";
import { Loaded } from "../../ui/loading.tsx";
import { EffectList } from "../effect-list.tsx";
import { type LiveRun, nameOfStage, statusOf } from "../live-run.ts";

interface StageInputProps {
  run: LiveRun;
  stage: Stage;
  /** Says more of a port's source, beside its name. */
  noteOn?: (sourceId: string) => ReactNode;
}

export function StageInput({ run, stage, noteOn }: StageInputProps): ReactNode {
  const answered = run.definition.input_schema.flatMap((field) => {
    const value = Object.hasOwn(run.input, field.id) ? run.input[field.id] : undefined;
    return field.type === "file" || value === undefined ? [] : [{ field, value }];
  });
  const hasPorts = stage.artifact_inputs.length > 0;
  return (
    <div className="flex flex-col gap-3 p-4">
      {hasPorts && <Ports run={run} stage={stage} noteOn={noteOn} />}
      {answered.length > 0 && (
        <section className="rounded-lg border">
          <h3 className="border-b px-3 py-2 font-semibold">From the form</h3>
          <dl className="flex flex-col gap-2 px-3 py-2.5">
            {answered.map(({ field, value }) => (
              <div key={field.uid}>
                <dt className="text-muted text-sm">{field.label || field.id}</dt>
                <dd className="wrap-anywhere whitespace-pre-wrap">{describeAnswer(field, value)}</dd>
              </div>
            ))}
          </dl>
        </section>
      )}
      {!hasPorts && answered.length === 0 && <p className="text-muted">This stage takes nothing.</p>}
    </div>
  );
}

interface StageOutputProps {
  run: LiveRun;
  stage: Stage;
  /** Under `for_each`, the item whose own output comes first. */
  item: number | null;
}

export function StageOutput({ run: { id, view }, stage, item }: StageOutputProps): ReactNode {
  const { artifacts, trace, log } = stageView(view, stage.id);
  const itemEnded = hasEnded(view.status) || trace.some((line) => line.kind === "item_ended" && line.item === item);
  const { data: ofItem = [] } = useQuery(
    useTRPC().runs.artifacts.queryOptions(
      item !== null && itemEnded ? { id, stage_id: stage.id, iteration: log?.iteration, item } : skipToken,
    ),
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

const REFRESH_MS = 1500;

export function RunEffects({ run }: { run: LiveRun }): ReactNode {
  const refetchInterval = !hasEnded(run.view.status) && REFRESH_MS;
  const query = useQuery(useTRPC().runs.effects.queryOptions({ id: run.id }, { refetchInterval }));
  return (
    <Loaded query={query}>
      {(effects) =>
        effects.length === 0 ? (
          <EmptyState icon={Plug} title="Nothing was changed outside">
            Each call that sends or changes something at another service is listed here.
          </EmptyState>
        ) : (
          <div className="flex flex-col gap-3 p-4">
            <p className="text-muted">
              {run.dry_run ? "What this run would have sent" : "What this run sent"} to other services, in all its
              stages.
            </p>
            <EffectList effects={effects} definition={run.definition} />
          </div>
        )
      }
    </Loaded>
  );
}

function Ports({ run, stage, noteOn }: StageInputProps): ReactNode {
  // What a stage takes is settled by the time it leaves `pending`.
  const settled = statusOf(run.view, stage) !== "pending";
  const iteration = stageView(run.view, stage.id).log?.iteration;
  const ports = useQuery(
    useTRPC().runs.stageInputs.queryOptions(settled ? { id: run.id, stage_id: stage.id, iteration } : skipToken, {
      staleTime: "static",
    }),
  );
  if (!settled) return <p className="text-muted">What it takes appears here when the stage starts.</p>;
  const originOf = (stageId: string): string => (stageId === FORM ? "the form" : nameOfStage(run.definition, stageId));
  return (
    <Loaded query={ports}>
      {(taken) =>
        taken.map(({ port_id, artifact }) => (
          <div key={port_id} className="flex flex-col gap-1.5">
            <h3 className="flex items-center gap-2 text-muted text-sm">
              From {originOf(artifact.stage_id)} {noteOn?.(artifact.stage_id)}
            </h3>
            <ArtifactCard title={port_id} artifact={artifact} />
          </div>
        ))
      }
    </Loaded>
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
        <ArtifactCard
          key={artifact.id}
          title={artifact.def_id}
          artifact={artifact}
          editableIn={artifact.iteration ? undefined : editableIn}
        />
      ))}
    </>
  );
}

interface ArtifactCardProps {
  title: string;
  artifact: Artifact;
  /** The run in which chat may edit it. */
  editableIn?: string;
}

function ArtifactCard({ editableIn, ...props }: ArtifactCardProps): ReactNode {
  const card = { ...props, className: "max-h-96 shrink-0 overflow-hidden rounded-lg border" };
  return editableIn ? <RevisableView runId={editableIn} {...card} /> : <ArtifactView {...card} />;
}
