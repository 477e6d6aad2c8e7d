import fc from "fast-check";
import { expect, it } from "vitest";
import type { AppDefinition } from "../../app/definition.ts";
import { sourcesOf } from "../../app/stage.ts";
import { validate } from "../../app/validate.ts";
import { STAGE_TYPES } from "../../kinds/registry.ts";
import { applyPatch } from "../apply-patch.ts";
import { invertPatch } from "../patch.ts";
import { patchBetween } from "../patch-between.ts";
import { unwrap } from "../testing/sample-app.ts";
import type { Gesture } from "../update.ts";
import { applyFix } from "./apply-fix.ts";
import { clipOf, paste, withNewUids } from "./clipboard.ts";
import { connect } from "./connect.ts";
import { disconnect, reconnect } from "./disconnect.ts";
import { drawEdge } from "./draw-edge.ts";
import { insertStage } from "./insert-stage.ts";
import { inSteps } from "./keep-starters.ts";
import { exitsOf, FORM_UID, type Link, outletOf, outletsOf } from "./link.ts";
import { removeNodes } from "./nodes.ts";
import { add, pipeline } from "./testing/pipeline.ts";

/** One of the gestures that the canvas offers on this definition, chosen by three numbers. */
function gestureFor(
  definition: AppDefinition,
  uid: string,
  [kind, a, b]: [number, number, number],
): Gesture | undefined {
  const pick = <T>(list: readonly T[], index: number): T | undefined => list[index % list.length];
  const uids = definition.stages.map((stage) => stage.uid);
  const outlet = pick(
    [
      ...[FORM_UID, ...uids].flatMap((node) => outletsOf(definition, node)),
      ...uids.flatMap((node) => [{ node }, ...exitsOf(definition, node)]),
    ],
    a,
  );
  const inlet = pick(
    definition.stages.flatMap(({ uid: stage, artifact_inputs }) => [
      { stage },
      ...artifact_inputs.map((port) => ({ stage, port: port.uid })),
    ]),
    b,
  );
  const edge = pick(
    definition.stages.flatMap(({ uid: stage, artifact_inputs }) =>
      artifact_inputs.flatMap((port) =>
        sourcesOf(port).flatMap((from): Link[] => {
          const start = outletOf(definition, from);
          return start ? [{ outlet: start, inlet: { stage, port: port.uid } }] : [];
        }),
      ),
    ),
    a,
  );
  const some = new Set([pick(uids, a) ?? "", pick(uids, b) ?? ""]);
  const adding = add(pick(STAGE_TYPES, b) ?? "agent", uid);
  const fix = pick(validate(definition), a)?.fix;
  return pick(
    [
      adding,
      outlet && inlet && drawEdge({ outlet, inlet }),
      outlet && inlet && connect({ outlet, inlet }),
      edge && disconnect(edge),
      edge && inlet && reconnect(edge, inlet),
      edge && inSteps(adding, insertStage(uid, edge)),
      removeNodes(some),
      paste(withNewUids(clipOf(definition, some)), { x: a, y: b }),
      fix && applyFix(fix),
    ],
    kind,
  );
}

it("leaves a draft that the server accepts and that undo restores, after any run of gestures", () => {
  const choice = fc.noBias(fc.tuple(fc.nat(999), fc.nat(999), fc.nat(999)));
  fc.assert(
    fc.property(fc.array(choice, { minLength: 20, maxLength: 20 }), (choices) => {
      choices.reduce((before, numbers, index) => {
        const gesture = gestureFor(before, `added-${index}`, numbers);
        const patch = patchBetween(before, gesture ? inSteps(gesture)(before) : before);
        const after = unwrap(applyPatch(before, patch));
        expect(unwrap(applyPatch(after, invertPatch(patch)))).toEqual(before);
        const dangling = after.stages
          .flatMap((stage) => stage.artifact_inputs.flatMap(sourcesOf))
          .filter((from) => from && !outletOf(after, from));
        expect(dangling).toEqual([]);
        return after;
      }, pipeline());
    }),
    { seed: 1, numRuns: 30 },
  );
});
