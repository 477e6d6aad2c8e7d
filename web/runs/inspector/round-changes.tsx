import { GitCompare } from "lucide-react";
import type { ReactNode } from "react";
import type { Stage } from "../../../shared/app/stage.ts";
import { type StageView, stageView } from "../../../shared/run/run-view.ts";
import { EmptyState } from "../../ui/empty-state.tsx";
import { ArtifactPair } from "../compare/artifact-pair.tsx";
import { type Level, viewAt, withPick } from "../iterations.ts";
import type { LiveRun } from "../live-run.ts";
import { endOfRound } from "./iteration-pickers.tsx";
import { describeRoundEnd, Grounds } from "./trace-line-row.tsx";

interface RoundChangesProps {
  run: LiveRun;
  stage: Stage;
  picks: string | undefined;
  loop: Level;
}

/** Why the round before this one was not the last, and what a stage has made differently since. */
export function RoundChanges({ run, stage, picks, loop }: RoundChangesProps): ReactNode {
  const { frame, iterations, number: round = 1 } = loop;
  if (round === 1) {
    return (
      <EmptyState icon={GitCompare} title="This is the first round">
        From the second on, what changed since the round before shows here.
      </EmptyState>
    );
  }
  const partIn = (number: number): StageView => stageView(viewAt(run, withPick(picks, frame, number)), stage.id);
  const [before, after] = [partIn(round - 1).artifacts, partIn(round).artifacts];
  const end = endOfRound(frame, iterations[round - 1]);
  const ids = [...new Set([...after, ...before].map(({ def_id }) => def_id))];
  return (
    <div className="flex flex-col gap-3 p-4">
      {end && (
        <div className="flex flex-col gap-1">
          <p className="font-medium">{describeRoundEnd(end)}</p>
          <Grounds {...end} />
        </div>
      )}
      {ids.map((id) => {
        const [old, current] = [before, after].map((made) => made.find(({ def_id }) => def_id === id));
        return old && current ? (
          <ArtifactPair
            key={id}
            heading={id}
            titles={[`Round ${round - 1}`, `Round ${round}`]}
            opensOn="changes"
            before={old}
            after={current}
            className="max-h-120 shrink-0 overflow-hidden rounded-lg border"
          />
        ) : (
          <p key={id} className="text-muted">
            {current ? `Round ${round - 1} had no ${id}.` : `Round ${round} has no ${id} to compare.`}
          </p>
        );
      })}
      {ids.length === 0 && <p className="text-muted">This stage has produced nothing to compare.</p>}
    </div>
  );
}
