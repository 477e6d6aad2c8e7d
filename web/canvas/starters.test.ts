import { expect, test } from "vitest";
import type { Position } from "../../shared/app/ids.ts";
import { FORM_UID } from "../../shared/change/gestures/link.ts";
import { CARD } from "./card-geometry.ts";
import type { SceneNode } from "./scene.ts";
import { columnFor } from "./starters.tsx";

function nodesAt(form: Position, ...others: Position[]): SceneNode[] {
  const node = (id: string, position: Position): SceneNode => ({ id, type: "note", position, data: { text: "" } });
  return [node(FORM_UID, form), ...others.map((position, index) => node(`n${index}`, position))];
}

test("the column stays beside the form when what lies to its left is higher or lower", () => {
  const form = { x: 0, y: 0 };
  expect(columnFor(nodesAt(form, { x: -280, y: -400 }, { x: -280, y: 400 }), 2)).toEqual(columnFor(nodesAt(form), 2));
});

test("the column goes left past all that it would cover, and no further", () => {
  const column = columnFor(nodesAt({ x: 0, y: 0 }, { x: -600, y: 120 }, { x: -300, y: 0 }, { x: -2000, y: 0 }), 2);
  expect(column?.x).toBeLessThan(-600 - CARD.width);
  expect(column?.x).toBeGreaterThan(-2000 + CARD.width);
});
