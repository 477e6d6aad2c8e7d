import type { LucideIcon } from "lucide-react";
import { graphOf } from "../../../shared/app/graph.ts";
import { afterOf, exitsOf, type Link, outletsOf } from "../../../shared/change/gestures/link.ts";
import type { Placement } from "../editor-store.ts";
import { selectedNode } from "../selection.ts";
import type { Editor } from "../use-editor.ts";
import { describeKeys, type Keys } from "./keys.ts";

export interface Command {
  label: string;
  icon: LucideIcon;
  /** The first is the one that is shown. */
  keys: [Keys, ...Keys[]];
  /** The browser turns its keys into a clipboard event, so they are shown but not listened for. */
  isNative?: true;
  isAvailable?(editor: Editor): boolean;
  run(editor: Editor): void;
}

interface Offer {
  label: string;
  icon: LucideIcon;
  shortcut: string;
  disabled: boolean;
  onSelect(): void;
}

/** A command as a menu lists it. */
export function offer(command: Command, editor: Editor): Offer {
  return {
    label: command.label,
    icon: command.icon,
    shortcut: describeKeys(command.keys[0]),
    disabled: command.isAvailable?.(editor) === false,
    onSelect: () => command.run(editor),
  };
}

export function soleNode({ draft, store }: Editor): string | undefined {
  return selectedNode(draft.current(), store.getState().selected);
}

export function selectedLink({ flow, store }: Editor): Link | undefined {
  return flow.getEdges().find(({ id }) => store.getState().selected.has(id))?.data.link;
}

/** A stage added now follows the selected one, on a route that has none yet, or goes on the selected edge. */
export function nextStagePlacement(editor: Editor): Placement {
  const definition = editor.draft.current();
  const node = soleNode(editor);
  if (node === undefined) {
    const link = editor.store.getState().selected.size === 1 ? selectedLink(editor) : undefined;
    return link ? { kind: "between", link } : { kind: "loose" };
  }
  const exits = exitsOf(definition, node);
  const bare = exits.filter(
    (exit) => !definition.stages.some(({ after }) => after?.includes(afterOf(definition, exit) ?? "")),
  );
  const [outlet = graphOf(definition).byUid.has(node) ? { node } : undefined] = [
    ...bare,
    ...exits,
    ...outletsOf(definition, node),
  ];
  return outlet ? { kind: "after", outlet } : { kind: "loose" };
}
