import type { ReactNode } from "react";
import { graphOf } from "../../../shared/app/graph.ts";
import type { Problem } from "../../../shared/app/problem.ts";
import { stageName } from "../../../shared/app/stage.ts";
import { Chip } from "../../ui/badge.tsx";
import { useDraftActions } from "../draft/draft-context.ts";
import { splitMessage } from "./split-message.ts";

export function ProblemMessage({ problem: { message, place } }: { problem: Problem }): ReactNode {
  const graph = graphOf(useDraftActions().current());
  const stage = graph.byUid.get(place.stage ?? "");
  const names = stage ? [stage, ...graph.upstreamOf(stage)].map(stageName) : [];
  return splitMessage(message, names).map(({ kind, text, start }) => {
    if (kind === "code") return <Chip key={start}>{text}</Chip>;
    return kind === "name" ? (
      <b key={start} className="font-semibold">
        {text}
      </b>
    ) : (
      text
    );
  });
}
