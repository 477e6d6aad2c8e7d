import { skipToken, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { FORM } from "../../../shared/app/port-source.ts";
import type { Stage } from "../../../shared/app/stage.ts";
import { describeAnswer } from "../../../shared/run/run-title.ts";
import { useTRPC } from "../../api/trpc.ts";
import { Loaded } from "../../ui/loaded.tsx";
import { type LiveRun, nameOfStage, statusOf } from "../live-run.ts";
import { ArtifactCard } from "./artifact-card.tsx";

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

function Ports({ run, stage, noteOn }: StageInputProps): ReactNode {
  // What a stage takes is settled by the time it leaves `pending`.
  const settled = statusOf(run.view, stage) !== "pending";
  const ports = useQuery(
    useTRPC().runs.stageInputs.queryOptions(settled ? { id: run.id, stage_id: stage.id } : skipToken, {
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
