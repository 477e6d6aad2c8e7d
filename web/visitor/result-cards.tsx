import { clsx } from "clsx";
import type { ReactNode } from "react";
import type { Artifact } from "../../shared/run/run.ts";
import type { ServedArtifact } from "../artifacts/artifact-queries.ts";
import { ArtifactView } from "../artifacts/artifact-view.tsx";
import { CARD } from "./visitor-frame.tsx";

interface ResultCardsProps {
  results: { title: string; artifact: Artifact }[];
  /** The API path of the link that serves them. */
  path: string;
}

export function ResultCards({ results, path }: ResultCardsProps): ReactNode {
  return results.map(({ title, artifact }) => {
    const served: ServedArtifact = { ...artifact, url: `${path}/artifacts/${artifact.id}` };
    const frame = artifact.format === "html" ? "h-[80dvh]" : "max-h-[80dvh]";
    return <ArtifactView key={artifact.id} title={title} artifact={served} isMain className={clsx(CARD, frame)} />;
  });
}
