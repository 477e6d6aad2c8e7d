import { typeOf } from "../../../shared/app/data-type.ts";
import { lineageOf, outputsOf } from "../../../shared/app/port-types.ts";
import type { ArtifactDef, Stage } from "../../../shared/app/stage.ts";
import { kindOf } from "../../../shared/kinds/registry.ts";
import { WHOLE_STAGE } from "../../../shared/run/path.ts";
import { findArtifacts } from "../run-artifacts.ts";
import type { LastRound, PortValue } from "../stages/context.ts";
import type { Attempt } from "../stages/stage-run.ts";
import type { ArtifactRow } from "../tables.ts";
import type { Iteration } from "./iteration.ts";

type Found = { def: ArtifactDef; artifact: ArtifactRow }[];

/** Of loops that start at the same stage, the nearest gives the results, and each its feedback. */
export async function lastRoundOf(attempt: Attempt): Promise<LastRound | undefined> {
  const { stageRun, unit, time } = attempt;
  const { stage } = stageRun;
  const rounds = stageRun.iteration.chain.flatMap(({ frame, previous }) =>
    frame?.first === stage ? (previous ?? []) : [],
  );
  const [nearest] = rounds;
  if (!nearest) return undefined;
  const results = await resultsIn(attempt, nearest);
  const feedback = rounds.toReversed().flatMap((round) =>
    [...(round.frame?.stages ?? [])].flatMap((other) => {
      const note = round.get(other.id)?.response ?? null;
      const judges = other !== stage && (other === round.frame?.last || kindOf(other).waitsForPerson);
      const outputs = judges
        ? outputsIn(round, other).filter(({ def }) => other.artifact_defs.some(({ uid }) => uid === def.uid))
        : [];
      return note || outputs.length > 0 ? { stage: other, note, outputs } : [];
    }),
  );
  const all = [...results, ...feedback.flatMap(({ outputs }) => outputs)];
  await stageRun.reserveResults(
    unit.item,
    all.map(({ artifact }) => artifact),
    time,
  );
  async function read(found: Found): Promise<Record<string, PortValue>> {
    const ports: Record<string, PortValue> = {};
    for (const { def, artifact } of found)
      ports[def.id] = { type: typeOf(def), content: await stageRun.readContent(artifact) };
    return ports;
  }
  return {
    results: await read(results),
    feedback: await Promise.all(feedback.map(async (each) => ({ ...each, outputs: await read(each.outputs) }))),
  };
}

function outputsIn(round: Iteration, stage: Stage): Found {
  return outputsOf(round.definition, stage, round.frame).flatMap((def) => {
    const artifact = round.output(stage.id, def.id);
    return artifact ? { def, artifact } : [];
  });
}

/** An item gets its own part: the list comes from outside the loop, so it is the same in each round. */
async function resultsIn({ stageRun, unit }: Attempt, round: Iteration): Promise<Found> {
  const { definition, run, stage, iteration } = stageRun;
  const group = iteration.groupStartedBy(stage);
  const isInRound = group?.chain.some(({ frame }) => frame === round.frame);
  const item = group && isInRound ? group.number : unit.item;
  if (item !== WHOLE_STAGE) {
    const place = { run_id: run.id, stage_id: round.pathOf(stage.id), role: "item", item } as const;
    const parts = await stageRun.readCommitted((db) => findArtifacts(db, place));
    return unit.stage.artifact_defs.flatMap((def) =>
      parts.flatMap((artifact) => (artifact.def_uid === def.uid ? { def, artifact } : [])),
    );
  }
  const reviews = [...(round.frame?.stages ?? [])].filter((other) => kindOf(other).passesPorts);
  return outputsIn(round, stage).map(({ def, artifact }) => {
    const edited = reviews.flatMap((review) =>
      review.artifact_inputs.flatMap((port) =>
        lineageOf(definition, port.from).trail.includes(`${stage.id}.${def.id}`)
          ? (round.output(review.id, port.id) ?? [])
          : [],
      ),
    );
    return { def, artifact: edited.at(-1) ?? artifact };
  });
}
