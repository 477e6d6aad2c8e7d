import { conditionInWords } from "../../shared/app/condition-words.ts";
import type { AppDefinition } from "../../shared/app/definition.ts";
import { type Frame, framesOf } from "../../shared/app/frames.ts";
import { itemNoun } from "../../shared/app/port-types.ts";
import type { Problem } from "../../shared/app/problem.ts";
import { STAGE_DEFAULTS, type Stage, stageName } from "../../shared/app/stage.ts";
import { takesChangeRequests } from "../../shared/kinds/registry.ts";
import { formatCount, joinFacts } from "../ui/quantities.ts";
import { markFrame } from "./run-marks.ts";
import type { Marks, SceneFrame } from "./scene.ts";

type Kind = Frame["kind"];

/** The setting of its owner that makes a frame. */
const FRAME_KEYS = { loop: "repeat", group: "for_each" } as const;

/** By uid, so that a frame stays selected through a rename. No uid can hold a colon. */
export function sceneFrameId(kind: Kind, ownerUid: string): string {
  return `${ownerUid}:${kind}`;
}

export function framesOwnedBy({ repeat, for_each }: Stage): Kind[] {
  return [...(repeat ? ["loop" as const] : []), ...(for_each?.through === undefined ? [] : ["group" as const])];
}

export function isFrameError(
  { severity, place }: Problem,
  { kind, owner }: Pick<SceneFrame, "kind" | "owner">,
): boolean {
  return severity === "error" && place.stage === owner && place.key === FRAME_KEYS[kind];
}

export function drawFrames(definition: AppDefinition, marks: Marks): SceneFrame[] {
  const declared = definition.stages.flatMap((owner) => framesOwnedBy(owner).map((kind) => ({ kind, owner })));
  if (declared.length === 0) return [];
  const { all, overlaps } = framesOf(definition);
  const idOf = ({ kind, owner }: Pick<Frame, "kind" | "owner">): string => sceneFrameId(kind, owner.uid);
  const draw = (frame: Omit<Frame, "id">, holds: Frame[], crosses: Frame[]): SceneFrame => {
    const { kind, owner, first, last, stages } = frame;
    return {
      id: idOf(frame),
      kind,
      owner: owner.uid,
      first: first.uid,
      last: last.uid,
      members: [...stages].map(({ uid }) => uid),
      holds: holds.map(idOf),
      crosses: crosses.map(idOf),
      ...(kind === "loop" ? loopWords(owner) : groupWords(definition, owner)),
      span: first === last ? `around ${stageName(first)}` : `from ${stageName(first)} to ${stageName(last)}`,
      run: marks.run && markFrame(marks.run, frame),
      isFaulty: marks.problems?.some((problem) => isFrameError(problem, { kind, owner: owner.uid })),
    };
  };
  const crossing = overlaps.map(({ frame }) => frame);
  const joined = new Set([...all, ...crossing].map(idOf));
  const touching = (stages: Frame["stages"]): Frame[] =>
    all.filter((other) => [...stages].some((stage) => other.stages.has(stage)));
  // One whose ends are not joined is drawn round its owner, where its error can be seen and it can be deleted.
  const unjoined = declared
    .filter((frame) => !joined.has(idOf(frame)))
    .map(({ kind, owner }) => ({
      kind,
      owner,
      first: owner,
      last: owner,
      stages: new Set([owner]),
      parent: undefined,
    }));
  return [
    ...all.toReversed().map((frame) =>
      draw(
        frame,
        all.filter(({ parent }) => parent === frame),
        [],
      ),
    ),
    ...[...crossing, ...unjoined].map((frame) => draw(frame, [], touching(frame.stages))),
  ];
}

type Words = Pick<SceneFrame, "title" | "detail">;

export function loopWords(owner: Stage): Words {
  const { until = "", max_rounds = STAGE_DEFAULTS.max_rounds, on_limit } = owner.repeat ?? {};
  const condition = until.trim() ? `until ${conditionInWords(until)}` : "no condition yet";
  return {
    title: joinFacts(
      "Loop",
      `at most ${formatCount(max_rounds, "round")}${on_limit === "continue" ? ", then on" : ""}`,
    ),
    detail: takesChangeRequests(owner) ? "when changes are requested" : condition,
  };
}

function groupWords(definition: AppDefinition, owner: Stage): Words {
  const { over, concurrency = STAGE_DEFAULTS.concurrency, on_error } = owner.for_each ?? {};
  return {
    title: `For each ${itemNoun(definition, owner)[0]} of ${over}`,
    detail: joinFacts(`${concurrency} at a time`, on_error === "skip" && "failures are left out"),
  };
}
