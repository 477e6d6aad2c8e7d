import type { ReactNode } from "react";
import type { Outputs } from "../../api/trpc.ts";
import { ArtifactView } from "../../artifacts/artifact-view.tsx";
import { StageIcon } from "../../kinds/stage-icon.tsx";
import { WithPictures } from "../../ui/with-pictures.tsx";
import { ArtifactPair } from "../compare/artifact-pair.tsx";
import { describeDecision } from "./describe-decision.ts";

const PART = "max-h-[70dvh] shrink-0 overflow-hidden rounded-lg border";

interface ReviewRecordProps {
  details: Outputs["gates"]["get"];
  action: ReactNode;
}

/** A review that is over: who decided, their note, what they were shown and what they made of it. */
export function ReviewRecord({ details: { gate, ports, edits }, action }: ReviewRecordProps): ReactNode {
  const written = edits.filter(({ def_id }) => !ports.some(({ port_id }) => port_id === def_id));
  return (
    <section aria-label="Decision" className="flex min-h-0 flex-1 flex-col gap-3 overflow-y-auto p-4">
      <header className="flex flex-wrap items-start gap-2">
        <StageIcon kind="human" />
        <div className="wrap-anywhere min-w-0 flex-1 basis-48">
          <h3 className="font-semibold text-md">{describeDecision(gate)}</h3>
          <p className="whitespace-pre-line text-muted">
            <WithPictures text={gate.message} />
          </p>
          {gate.response && (
            <blockquote className="mt-2 whitespace-pre-wrap border-line-strong border-l-2 pl-2.5">
              {gate.response}
            </blockquote>
          )}
        </div>
        {action}
      </header>
      {ports.map(({ port_id, artifact }) => {
        const edited = edits.find(({ def_id }) => def_id === port_id);
        if (!edited)
          return <ArtifactView key={port_id} title={`${port_id}, not edited`} artifact={artifact} className={PART} />;
        return (
          <ArtifactPair
            key={port_id}
            heading={port_id}
            titles={["Original", "Edited copy"]}
            opensOn="changes"
            before={artifact}
            after={edited}
            className={PART}
          />
        );
      })}
      {written.map((artifact) => (
        <ArtifactView key={artifact.id} title={`${artifact.def_id}, as written`} artifact={artifact} className={PART} />
      ))}
    </section>
  );
}
