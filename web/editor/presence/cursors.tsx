import { useViewportStore, ViewportPortal } from "@xyflow/react";
import { MousePointer2 } from "lucide-react";
import type { ReactNode } from "react";
import { usePresence } from "../draft/draft-context.ts";
import type { Peer } from "../draft/presence-store.ts";

export function Cursors(): ReactNode {
  const peers = usePresence((state) => state.peers);
  return (
    <ViewportPortal>
      {peers.map((peer) => (
        <Cursor key={peer.id} peer={peer} />
      ))}
    </ViewportPortal>
  );
}

function Cursor({ peer: { cursor, color, user } }: { peer: Peer }): ReactNode {
  const zoom = useViewportStore(({ transform }) => transform[2]);
  if (!cursor) return null;
  return (
    <div
      aria-hidden
      data-cursor={user.name}
      style={{ translate: `${cursor.x}px ${cursor.y}px`, scale: `${1 / zoom}` }}
      className="absolute z-1002 origin-top-left transition-[translate] duration-75 ease-linear"
    >
      <MousePointer2 size={18} fill={color} className="-m-0.75 text-on-person" />
      <span style={{ background: color }} className="canvas-tag top-3.5 left-3 text-on-person">
        {user.name}
      </span>
    </div>
  );
}
