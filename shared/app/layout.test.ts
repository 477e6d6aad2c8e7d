import fc from "fast-check";
import { expect, test } from "vitest";
import { layOut } from "./layout.ts";
import { stageHeight } from "./node-size.ts";
import { freeSpot } from "./placement.ts";
import { agent, read, review, table } from "./testing/documents.ts";

test("the stages of a chain share their top, whatever their heights", () => {
  const { stages } = layOut(read({ stages: [agent("a"), review("b"), agent("c", { artifact_defs: [] })] }));
  expect(new Set(stages.map(({ position }) => position.y)).size).toBe(1);
});

test("no stage covers another", () => {
  const shapes = fc.array(fc.record({ source: fc.nat(), outputs: fc.nat(6) }), { maxLength: 10 });
  fc.assert(
    fc.property(shapes, (list) => {
      const written = list.map(({ source, outputs }, index) =>
        agent(`s${index}`, {
          artifact_inputs: [],
          after: index > 0 ? [`s${source % index}`] : [],
          artifact_defs: Array.from({ length: outputs }, (_, n) => table(`t${n}`, ["a"])),
        }),
      );
      const { stages } = layOut(read({ stages: written }));
      for (const upper of stages) {
        const { x, y } = upper.position;
        const below = stages.filter((other) => other !== upper && other.position.x === x && other.position.y >= y);
        for (const { position } of below) expect(position.y).toBeGreaterThan(y + stageHeight(upper));
      }
    }),
    { seed: 1, numRuns: 15 },
  );
});

test("a free spot keeps clear of a note", () => {
  const position = { x: 900, y: 900 };
  expect(freeSpot(read({ notes: [{ uid: "note", text: "Hello", position }] }), position).y).toBeGreaterThan(960);
});
