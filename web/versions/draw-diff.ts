import type { AppDefinition } from "../../shared/app/definition.ts";
import type { Change } from "../../shared/change/diff.ts";
import { FORM_UID } from "../../shared/change/gestures/link.ts";
import { sameJson } from "../../shared/json.ts";
import { CARD, cardHeight } from "../canvas/card-geometry.ts";
import { drawCards, toNode } from "../canvas/draw-cards.ts";
import { drawEdges } from "../canvas/draw-edges.ts";
import { drawFrames } from "../canvas/draw-frames.ts";
import type { Card, CardNode, Row, SceneEdge, SceneFrame, Wire } from "../canvas/scene.ts";
import { nodeOf } from "./change-list.tsx";

const GAP = 32;

export interface DiffScene {
  nodes: CardNode[];
  edges: SceneEdge[];
  frames: SceneFrame[];
}

type Absent = "added" | "removed";

/** Each of two versions with its differences marked, and both in one picture. Notes are left to the list of changes. */
export function drawDiff(
  old: AppDefinition,
  next: AppDefinition,
  changes: readonly Change[],
  appNames?: ReadonlyMap<string, string>,
): Record<"before" | "after" | "overlay", DiffScene> {
  const hasForm = old.input_schema.length + next.input_schema.length > 0;
  const [plainOld, plainNext] = [draw(old, hasForm, appNames), draw(next, hasForm, appNames)];
  const counts = new Map<string, number>();
  for (const uid of changes.map(nodeOf)) counts.set(uid, (counts.get(uid) ?? 0) + 1);
  const before = mark(plainOld, plainNext, "removed", counts);
  const after = mark(plainNext, plainOld, "added", counts);
  return { before, after, overlay: overlay(before, after) };
}

/** An edge goes by both its ends, so that a rewired port has one edge that went and one that came. */
function draw(definition: AppDefinition, hasForm: boolean, appNames?: ReadonlyMap<string, string>): DiffScene {
  const nodes = drawCards(definition, { appNames }).filter(({ id }) => hasForm || id !== FORM_UID);
  const edges = drawEdges(definition, nodes, {}).map((edge) => ({
    ...edge,
    id: [edge.source, edge.sourceHandle, edge.target, edge.targetHandle].join(":"),
  }));
  return { nodes, edges, frames: drawFrames(definition, {}) };
}

/** `absent` is what to call something that `other` lacks. */
function mark(scene: DiffScene, other: DiffScene, absent: Absent, counts: ReadonlyMap<string, number>): DiffScene {
  const known = new Set(other.nodes.map(({ id }) => id));
  const wires = new Map(other.edges.map(({ id, data }) => [id, data]));
  const nodes = scene.nodes.map((node) => {
    const count = counts.get(node.id);
    if (!count) return node;
    const kind = known.has(node.id) ? "changed" : absent;
    return toNode(node.id, node.position, { ...node.data, difference: { kind, count } });
  });
  const edges = scene.edges.map((edge) => {
    const state = stateOf(edge.data, wires.get(edge.id), absent);
    return { ...edge, ariaLabel: `${edge.ariaLabel}, ${state}`, data: { ...edge.data, state } };
  });
  const frames = scene.frames.map((frame): SceneFrame => {
    const twin = other.frames.find(({ id }) => id === frame.id);
    if (!twin) return { ...frame, difference: absent };
    return sameJson(meaningOf(frame), meaningOf(twin)) ? frame : { ...frame, difference: "changed" };
  });
  return { nodes, edges, frames };
}

function meaningOf({ title, detail, members }: SceneFrame): string[] {
  return [title, detail, ...members.toSorted()];
}

function stateOf(wire: Wire, other: Wire | undefined, absent: Absent): Wire["state"] {
  if (!other) return absent;
  return wire.format === other.format && sameJson(wire.contents, other.contents) ? "unchanged" : "changed";
}

function overlay(before: DiffScene, after: DiffScene): DiffScene {
  const oldCards = new Map(before.nodes.map(({ id, data }) => [id, data]));
  const kept = after.nodes.map(({ id, position, data }) => toNode(id, position, withLostEnds(data, oldCards.get(id))));
  const removed = before.nodes.filter(({ data }) => data.difference?.kind === "removed");
  const lost = before.frames
    .filter(({ difference }) => difference === "removed")
    .map((frame) => ({
      ...frame,
      crosses: after.frames
        .filter(({ members }) => members.some((uid) => frame.members.includes(uid)))
        .map(({ id }) => id),
    }));
  return {
    frames: [...after.frames, ...lost],
    nodes: spreadOut(kept, removed),
    edges: [...before.edges.filter(({ data }) => data.state === "removed"), ...after.edges],
  };
}

/** A removed edge needs somewhere to end. */
function withLostEnds(card: Card, old: Card = card): Card {
  const withLost = (rows: Row[], oldRows: Row[]): Row[] => [
    ...rows,
    ...oldRows.filter(({ uid }) => !rows.some((row) => row.uid === uid)).map((row) => ({ ...row, removed: true })),
  ];
  return {
    ...card,
    inputs: withLost(card.inputs, old.inputs),
    outputs: withLost(card.outputs, old.outputs),
    waits: card.waits || old.waits,
    awaited: card.awaited || old.awaited,
  };
}

/** Moves each card down until it hides no other. Those that were removed give way to those that stay. */
function spreadOut(kept: CardNode[], removed: CardNode[]): CardNode[] {
  const downwards = (a: CardNode, b: CardNode): number => a.position.y - b.position.y;
  const placed: CardNode[] = [];
  for (const node of [...kept.toSorted(downwards), ...removed.toSorted(downwards)]) {
    const { x } = node.position;
    let { y } = node.position;
    for (const other of placed.filter(({ position }) => Math.abs(position.x - x) < CARD.width).sort(downwards)) {
      const bottom = other.position.y + cardHeight(other.data);
      if (y < bottom && other.position.y < y + cardHeight(node.data) + GAP) y = bottom + GAP;
    }
    placed.push({ ...node, position: { x, y } });
  }
  return placed.sort((a, b) => a.position.x - b.position.x || downwards(a, b));
}
