import { useViewport } from "@xyflow/react";
import { memo, type ReactNode } from "react";
import { useIsFar } from "./use-is-far.ts";

const GAP = 20;

export const Backdrop = memo(function Backdrop(): ReactNode {
  return !useIsFar() && <Dots />;
});

/** A pan slides the dots by less than one gap. React Flow's own pattern is painted afresh at each step. */
function Dots(): ReactNode {
  const { x, y, zoom } = useViewport();
  const gap = GAP * zoom;
  const transform = `translate(${Math.round(x % gap)}px, ${Math.round(y % gap)}px)`;
  return (
    <div className="canvas-backdrop" style={{ inset: -1.5 * gap, backgroundSize: `${gap}px ${gap}px`, transform }} />
  );
}
