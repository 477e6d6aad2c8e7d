import type { ReactNode } from "react";
import type { Position } from "../../shared/app/ids.ts";
import type { Sketch } from "../../shared/app/sketch.ts";
import { lookOf } from "../kinds/registry.ts";

const ICON = 15;
const INSET = 5;
const MOST_HEIGHT = 74;

/** An App's stages and the lines between them. It shrinks to fit, and never grows. */
export function GraphPicture({ sketch }: { sketch: Sketch }): ReactNode {
  const { width, height, tile_size, tiles, links, more } = sketch;
  const scale = Math.min(1, MOST_HEIGHT / height);
  const kinds = tiles.map(({ type }) => lookOf(type).label).join(", ") || "none";
  return (
    <div
      role="img"
      aria-label={`Stages: ${kinds}${more > 0 ? ` and ${more} more` : ""}`}
      className="dotted flex h-23 shrink-0 items-center justify-center gap-2 rounded-t-[11px] border-b px-4 text-muted text-sm"
    >
      {tiles.length === 0 ? (
        <span className="rounded-lg border border-line-strong border-dashed bg-canvas px-3 py-2">No stages yet</span>
      ) : (
        <svg
          aria-hidden="true"
          width={width * scale}
          height={height * scale}
          viewBox={`0 0 ${width} ${height}`}
          className="min-w-0 overflow-visible"
        >
          <path d={links.map(curveThrough).join(" ")} className="fill-none stroke-faint" />
          {tiles.map(({ x, y, type }) => {
            const { icon: Icon, color } = lookOf(type);
            const inner = tile_size - 2 * INSET;
            return (
              <g key={`${x} ${y}`} transform={`translate(${x} ${y})`} style={{ color }}>
                <rect width={tile_size} height={tile_size} rx={9} className="fill-raised stroke-line-strong" />
                <rect x={INSET} y={INSET} width={inner} height={inner} rx={6} className="fill-current/11" />
                <Icon x={(tile_size - ICON) / 2} y={(tile_size - ICON) / 2} size={ICON} />
              </g>
            );
          })}
        </svg>
      )}
      {more > 0 && <span className="font-medium">+{more}</span>}
    </div>
  );
}

/** An SVG path that passes each point on the level. */
function curveThrough(points: readonly Position[]): string {
  return points
    .map(({ x, y }, index) => {
      const last = points[index - 1];
      if (!last) return `M${x} ${y}`;
      const middle = (last.x + x) / 2;
      return `C${middle} ${last.y} ${middle} ${y} ${x} ${y}`;
    })
    .join("");
}
