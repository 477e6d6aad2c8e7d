import { useViewportStore, ViewportPortal } from "@xyflow/react";
import { MousePointer2 } from "lucide-react";
import { type ReactNode, useEffect, useMemo } from "react";
import { useShallow } from "zustand/react/shallow";
import type { Visitor } from "../canvas/scene.ts";
import { useDraftSession, usePresence, useSetPresence } from "./draft/draft-context.ts";
import type { Peer } from "./draft/presence-store.ts";
import type { EditorState } from "./editor-store.ts";
import { nodeUidsOf } from "./selection.ts";
import type { Editor } from "./use-editor.ts";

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

/** Shows the other editors this one's cursor and selection. */
export function useSharePresence({ store, flow, draft }: Editor): void {
  const setPresence = useSetPresence();
  useEffect(() => {
    function share({ pointer, selected }: EditorState, before?: EditorState): void {
      if (pointer !== before?.pointer) setPresence({ cursor: pointer ? flow.screenToFlowPosition(pointer) : null });
      if (selected !== before?.selected) {
        setPresence({ selection: nodeUidsOf(draft.current()).filter((uid) => selected.has(uid)) });
      }
    }
    share(store.getState());
    return store.subscribe(share);
  }, [store, flow, draft, setPresence]);
}

/** Who else is at each node, by uid. Someone who is typing there goes before someone who has only selected it. */
export function useVisitors(): ReadonlyMap<string, Visitor> {
  const { store } = useDraftSession().presence;
  // A moving cursor changes none of these.
  const whereabouts = usePresence(useShallow(({ peers }) => peers.flatMap((peer) => [peer.selection, peer.typing])));
  return useMemo(() => {
    const { peers } = whereabouts.length > 0 ? store.getState() : { peers: [] };
    const visitors = new Map<string, Visitor>();
    for (const { selection, user, color } of peers) {
      for (const uid of selection) visitors.set(uid, { name: user.name, color, typing: false });
    }
    for (const { typing, user, color } of peers) {
      if (typing) visitors.set(typing.uid, { name: user.name, color, typing: true });
    }
    return visitors;
  }, [store, whereabouts]);
}
