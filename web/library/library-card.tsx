import { clsx } from "clsx";
import { GitFork } from "lucide-react";
import type { ReactNode } from "react";
import type { Position } from "../../shared/app/ids.ts";
import type { Sketch } from "../../shared/app/outline.ts";
import type { Outputs } from "../api/trpc.ts";
import { lookOf } from "../kinds/registry.ts";
import { AppIcon } from "../ui/app-icon.tsx";
import { foldText } from "../ui/search-input.tsx";

/** For the link in a card's title, which covers the whole card. */
export const CARD_LINK =
  "outline-none after:absolute after:inset-0 after:rounded-xl focus-visible:after:outline-2 focus-visible:after:outline-accent";

interface LibraryCardProps {
  app: { name: string; icon?: string | null; description?: string | null; sketch: Sketch };
  /** Stands in for the name, as a link does. */
  title?: ReactNode;
  /** Where a fork came from. */
  origin?: string | null;
  dialog?: ReactNode;
  status: ReactNode;
  action: ReactNode;
  /** In the picture's corner. */
  badge?: ReactNode;
  menu?: ReactNode;
}

export function LibraryCard({
  app,
  title = app.name,
  origin,
  dialog,
  status,
  action,
  badge,
  menu,
}: LibraryCardProps): ReactNode {
  return (
    <li
      aria-label={app.name}
      className="group relative flex min-w-0 flex-col rounded-xl border has-[h3_a:hover]:border-line-strong has-[h3_a:hover]:shadow-float"
    >
      <GraphPicture sketch={app.sketch} />
      <div className="flex flex-1 flex-col px-3.5 pt-3 pb-3">
        <h3 className="flex items-center gap-1.75 font-semibold text-md">
          <AppIcon icon={app.icon} />
          <span className="truncate">{title}</span>
        </h3>
        <div className="mt-1 min-h-9.5 text-muted">
          {origin && (
            <p className="flex items-center gap-1.5">
              <GitFork size={13} className="shrink-0" />
              <span className="truncate">{origin}</span>
            </p>
          )}
          <p className={clsx("wrap-anywhere", origin ? "line-clamp-1" : "line-clamp-2")}>{app.description}</p>
        </div>
        <div className="mt-auto flex h-9 items-center justify-between gap-2 pt-1.5">
          <span className="flex min-w-0 gap-1.5 overflow-hidden">{status}</span>
          <span className="relative flex">{action}</span>
        </div>
      </div>
      {badge && <div className="pointer-events-none absolute top-1.5 left-2 flex">{badge}</div>}
      {menu && (
        <div className="absolute top-1.5 right-1.5 pointer-fine:opacity-0 group-focus-within:opacity-100 group-hover:opacity-100 has-aria-expanded:opacity-100">
          {menu}
        </div>
      )}
      {dialog}
    </li>
  );
}

interface CardGridProps {
  title: string;
  /** Shown beside the title. */
  aside?: ReactNode;
  children: ReactNode;
}

export function CardGrid({ title, aside, children }: CardGridProps): ReactNode {
  return (
    <section aria-label={title}>
      <div className="mb-3 flex flex-wrap items-center gap-x-4 gap-y-2">
        <h2 className="font-semibold text-lg">{title}</h2>
        {aside}
      </div>
      <ul className="grid grid-cols-[repeat(auto-fill,minmax(17rem,1fr))] gap-4">{children}</ul>
    </section>
  );
}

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

export type ListedApp = Outputs["apps"]["list"]["items"][number];

interface Searchable {
  name: string;
  description?: string | null;
  tags: string[];
}

/** Every word must be somewhere in the name, description or tags. Case and accents do not count. */
export function matches(app: Searchable, query: string): boolean {
  const text = foldText([app.name, app.description, ...app.tags].join(" "));
  return foldText(query)
    .split(/\s+/)
    .every((word) => text.includes(word));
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
