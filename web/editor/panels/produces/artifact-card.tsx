import { ChevronDown } from "lucide-react";
import type { ReactNode } from "react";
import type { Format } from "../../../../shared/app/data-type.ts";
import { outputsOf } from "../../../../shared/app/port-types.ts";
import type { ArtifactDef, Stage } from "../../../../shared/app/stage.ts";
import { FormatTag } from "../../../ui/badge.tsx";
import { useDraft } from "../../draft/draft-context.ts";
import { PinLastOutput } from "../../trial/pins/pin-button.tsx";
import { TypeBadges } from "../data-type/type-badges.tsx";
import { Hint } from "../layout/block.tsx";
import { Card } from "../layout/disclosure.tsx";
import { Spot } from "../layout/spot.tsx";
import { ArtifactSettings } from "./artifact-settings.tsx";

interface ArtifactCardProps {
  stage: Stage;
  artifact: ArtifactDef;
  formats: readonly Format[];
}

export function ArtifactCard({ stage, artifact, formats }: ArtifactCardProps): ReactNode {
  // What a review passes on has its port's uid, and its port's card is the spot for it.
  const isDeclared = stage.artifact_defs.includes(artifact);
  const outputs = outputsOf(
    useDraft((state) => state.structure),
    stage,
  );
  const summary = (
    <>
      <span className="flex items-center gap-2">
        <span className="truncate font-semibold">{artifact.id}</span>
        <FormatTag format={artifact.format} />
        {isDeclared ? (
          <ChevronDown size={13} className="-ml-0.5 text-muted group-aria-expanded:rotate-180" />
        ) : (
          <span className="text-muted">as reviewed</span>
        )}
      </span>
      <TypeBadges type={outputs.find(({ uid }) => uid === artifact.uid) ?? artifact} />
    </>
  );
  const card = (
    <Card
      label={`Produces ${artifact.id}`}
      spots={isDeclared ? [artifact.uid] : []}
      summary={summary}
      action={<PinLastOutput stage={stage} artifactUid={artifact.uid} />}
    >
      {isDeclared ? (
        <ArtifactSettings stage={stage} artifact={artifact} formats={formats} />
      ) : (
        <Hint>A review passes on what it takes, with the reviewer's edits. Rename or remove it under Takes.</Hint>
      )}
    </Card>
  );
  return isDeclared ? <Spot name={artifact.uid}>{card}</Spot> : card;
}
