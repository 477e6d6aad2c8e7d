import { type ComponentProps, type PointerEvent, useEffect, useRef, useState } from "react";
import type { Position } from "../../../shared/app/ids.ts";
import { nextStagePlacement } from "../commands/command.ts";
import { onEscape } from "../commands/keys.ts";
import type { StageChoice } from "../stage-choices.ts";
import { useEditor } from "../use-editor.ts";
import { cornerUnder, thingsAt } from "../viewport.ts";
import { placeStage } from "./place-stage.ts";
import { toGrid } from "./snap.ts";

/** A press that moves less than this many pixels is a click. */
const SLACK = 5;

interface PaletteDrag {
  /** Where in the window the stage is being carried. */
  carriedAt: Position | undefined;
  handlers: ComponentProps<"button">;
}

/** A dropped stage lands there, and on an edge goes between its ends. A click adds it after the selection. */
export function usePaletteDrag(choice: StageChoice): PaletteDrag {
  const editor = useEditor();
  const [carriedAt, setCarriedAt] = useState<Position>();
  const press = useRef<{ start: Position; isDrag: boolean; button: Element; pointerId: number }>(undefined);
  const isCarried = carriedAt !== undefined;
  useEffect(() => {
    if (!isCarried) return undefined;
    return onEscape(() => {
      press.current?.button.releasePointerCapture(press.current.pointerId);
      setCarriedAt(undefined);
    });
  }, [isCarried]);

  function carry(point: Position | undefined): void {
    setCarriedAt(point);
    editor.store.setState({ aimed: point && edgeAt(point) });
  }

  function onPointerMove(event: PointerEvent): void {
    if (!press.current || !event.currentTarget.hasPointerCapture(event.pointerId)) return;
    const { start } = press.current;
    press.current.isDrag ||= Math.hypot(event.clientX - start.x, event.clientY - start.y) > SLACK;
    if (press.current.isDrag) carry(pointOf(event));
  }

  function onPointerUp(event: PointerEvent): void {
    const point = pointOf(event);
    if (!press.current?.isDrag || !event.currentTarget.hasPointerCapture(event.pointerId)) return;
    if (!thingsAt(point).isOnCanvas) return;
    const link = editor.flow.getEdge(edgeAt(point) ?? "")?.data.link;
    const corner = cornerUnder(editor, point);
    const position = editor.store.getState().snaps ? toGrid(corner) : corner;
    placeStage(editor, choice, link ? { kind: "between", link } : { kind: "loose" }, position);
  }

  return {
    carriedAt,
    handlers: {
      onPointerDown(event): void {
        if (event.button !== 0) return;
        press.current = {
          start: pointOf(event),
          isDrag: false,
          button: event.currentTarget,
          pointerId: event.pointerId,
        };
        event.currentTarget.setPointerCapture(event.pointerId);
      },
      onPointerMove,
      onPointerUp,
      onLostPointerCapture: () => carry(undefined),
      onClick({ detail }): void {
        // The browser ends a drag with a click as well. One from the keyboard has no detail.
        if (detail === 0 || !press.current?.isDrag) placeStage(editor, choice, nextStagePlacement(editor));
      },
    },
  };
}

function pointOf({ clientX, clientY }: PointerEvent): Position {
  return { x: clientX, y: clientY };
}

function edgeAt(point: Position): string | undefined {
  const { node, edge } = thingsAt(point);
  return node ? undefined : edge;
}
