import fc from "fast-check";
import type { Stage } from "../../app/stage.ts";
import type { Gesture } from "../update.ts";
import { randomGesture } from "./random-gesture.ts";

const TEXTS = [
  "",
  "Go on.",
  "{{topic}}",
  "{{nowhere}}",
  "{{#if",
  "{{stages.find.leads}}",
  "ctx.input.topic\nctx.input.x",
];

const retouch: fc.Arbitrary<Gesture> = fc
  .tuple(fc.nat(), fc.option(fc.constantFrom(...TEXTS)))
  .map(([number, text]) => (app) => {
    const change = (stage: Stage): Stage =>
      text === null ? { ...stage, position: { x: number % 1000, y: 0 } } : typedIn(stage, text);
    return {
      ...app,
      stages: app.stages.map((stage, index) => (index === number % app.stages.length ? change(stage) : stage)),
    };
  });

/** A sitting at the editor: mostly typing and moving, with edits of every other kind in between. */
export const randomEditing: fc.Arbitrary<Gesture[]> = fc.array(
  fc.oneof({ arbitrary: retouch, weight: 3 }, { arbitrary: randomGesture, weight: 1 }),
  { maxLength: 12 },
);

function typedIn(stage: Stage, text: string): Stage {
  if (stage.stage_type === "script") return { ...stage, script_code: text };
  if (stage.stage_type === "human") return { ...stage, human_message: text };
  return stage.stage_type === "agent" || (stage.stage_type === "route" && stage.goal !== undefined)
    ? { ...stage, goal: text }
    : stage;
}
