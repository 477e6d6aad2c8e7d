import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { graphOf } from "../../../shared/app/graph.ts";
import type { Revision } from "../../../shared/run/revision.ts";
import { useTRPC } from "../../api/trpc.ts";
import { Labelled } from "../../ui/labelled.tsx";
import { describeMoment } from "../../ui/moment.tsx";
import { Select } from "../../ui/select.tsx";
import { type LiveRun, nameOfStage } from "../live-run.ts";

interface RevisionChoices {
  /** For the request. Undefined when every original is used. */
  revisions: string[] | undefined;
  isKnown: boolean;
  error: unknown;
  controls: ReactNode;
}

/**
 * For each edited artifact that a re-run from the stage `fromUid` would keep: the original, or a revision. Unless
 * another is offered or chosen it is the latest revision, since that is what the run's page shows.
 */
export function useRevisionChoices(run: LiveRun, fromUid: string | undefined, offered?: string): RevisionChoices {
  const { data = [], isSuccess, error } = useQuery(useTRPC().runs.revisions.queryOptions({ id: run.id }));
  const [chosen, setChosen] = useState<ReadonlyMap<string, string>>(new Map());
  const { byUid, downstreamOf } = graphOf(run.definition);
  const start = byUid.get(fromUid ?? "");
  const again = new Set(start && [start, ...downstreamOf(start)].map(({ id }) => id));
  const usable = fromUid ? data.filter(({ stage_id }) => !again.has(stage_id)) : [];
  const revisionsOf = (original: string): Revision[] => usable.filter(({ revision_of }) => revision_of === original);

  function choiceFor(original: string): string {
    const own = revisionsOf(original);
    return chosen.get(original) ?? (own.find(({ id }) => id === offered) ?? own.at(-1))?.id ?? original;
  }

  const revisions = usable.filter(({ id, revision_of }) => id === choiceFor(revision_of)).map(({ id }) => id);

  const controls = usable
    .filter(({ number }) => number === 1)
    .map(({ revision_of: original, def_id, stage_id }) => {
      const options = revisionsOf(original).map(({ id, number, created_at }) => ({
        value: id,
        label: `Revision ${number}, made ${describeMoment(created_at)}`,
      }));
      return (
        <Labelled key={original} label={`${def_id}, from ${nameOfStage(run.definition, stage_id)}`}>
          <Select
            value={choiceFor(original)}
            options={[{ value: original, label: "The original" }, ...options]}
            onChange={(id) => setChosen(new Map(chosen).set(original, id))}
          />
        </Labelled>
      );
    });
  return { revisions: revisions.length > 0 ? revisions : undefined, isKnown: isSuccess, error, controls };
}
