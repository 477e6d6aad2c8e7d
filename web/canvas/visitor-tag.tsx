import type { ReactNode } from "react";
import type { Visitor } from "./scene.ts";

export function VisitorTag({ visitor: { name, color, typing } }: { visitor: Visitor }): ReactNode {
  return (
    <span style={{ background: color }} className="canvas-tag -top-5.5 left-0 text-on-person">
      {typing ? `${name} is editing` : name}
    </span>
  );
}
