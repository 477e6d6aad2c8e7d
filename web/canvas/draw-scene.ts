import { replaceEqualDeep } from "@tanstack/react-query";
import type { AppDefinition } from "../../shared/app/definition.ts";
import { retouchedStages } from "../../shared/app/retouch.ts";
import { byUid } from "../../shared/change/parts.ts";
import { keysOf, own, sameJson } from "../../shared/json.ts";
import { once } from "../../shared/memoize.ts";
import { CARD } from "./card-geometry.ts";
import { drawCards, retouchCard } from "./draw-cards.ts";
import { drawEdges } from "./draw-edges.ts";
import { drawFrames } from "./draw-frames.ts";
import type { Marks, NoteNode, Scene } from "./scene.ts";

/** A scene, and what it was drawn from. */
export interface Drawing extends Scene {
  definition: AppDefinition;
  marks: Marks;
}

/** After a keystroke, only the card that was typed in is drawn again, and the rest is taken from `previous`. */
export function drawScene(definition: AppDefinition, marks: Marks, previous?: Drawing): Drawing {
  const retouched = previous && looksAlike(previous.marks, marks) && retouchedStages(previous.definition, definition);
  const notes = drawNotes(definition, marks);
  if (!retouched) {
    const cards = drawCards(definition, marks);
    const [edges, frames] = [drawEdges(definition, cards, marks), drawFrames(definition, marks)];
    return { definition, marks, nodes: [...notes, ...cards], edges, frames };
  }
  const stages = byUid(retouched);
  const cards = previous.nodes
    .filter((node) => node.type === "card")
    .map((card) => {
      const stage = stages.get(card.id);
      return stage ? retouchCard(card, stage, marks) : card;
    });
  return { definition, marks, nodes: [...notes, ...cards], edges: previous.edges, frames: previous.frames };
}

function drawNotes({ notes }: AppDefinition, { visitors }: Marks): NoteNode[] {
  return notes.map(({ uid, text, position }) => ({
    id: uid,
    type: "note",
    position,
    width: CARD.width,
    initialHeight: CARD.head,
    ariaLabel: "Note",
    domAttributes: { "aria-roledescription": "note" },
    data: { text, visitor: visitors?.get(uid) },
  }));
}

/** A problem's words, which change as a wrong name is typed, are not on the canvas. */
function looksAlike(a: Marks, b: Marks): boolean {
  const shown = ({ problems = [], visitors = new Map() }: Marks): unknown => [
    problems.map(({ place, severity }) => [place, severity]),
    [...visitors],
  ];
  const others = keysOf(a, b).filter((key) => key !== "problems" && key !== "visitors");
  return others.every((key) => own(a, key) === own(b, key)) && sameJson(shown(a), shown(b));
}

/**
 * `next`, made of the previous records wherever they say the same. React Flow redraws a node or an edge only when
 * its record is a new object, so this is what keeps a keystroke or a run event to its own card.
 */
export function reuseRecords<T extends { id: string }>(previous: T[], next: T[]): T[] {
  if (previous === next) return previous;
  const known = once(() => new Map(previous.map((record) => [record.id, record])));
  const records = next.map((record, index) => {
    const old = previous[index]?.id === record.id ? previous[index] : known().get(record.id);
    return replaceEqualDeep(old, record);
  });
  const isSame = records.length === previous.length && records.every((record, index) => record === previous[index]);
  return isSame ? previous : records;
}
