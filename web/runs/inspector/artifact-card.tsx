import type { ReactNode } from "react";
import type { Artifact } from "../../../shared/run/run.ts";
import { ArtifactView } from "../../artifacts/artifact-view.tsx";
import { RevisableView } from "../../chat/revisable-view.tsx";

interface ArtifactCardProps {
  title: string;
  artifact: Artifact;
  /** The run in which chat may edit it. */
  editableIn?: string;
}

export function ArtifactCard({ editableIn, ...props }: ArtifactCardProps): ReactNode {
  const card = { ...props, className: "max-h-96 shrink-0 overflow-hidden rounded-lg border" };
  return editableIn ? <RevisableView runId={editableIn} {...card} /> : <ArtifactView {...card} />;
}
