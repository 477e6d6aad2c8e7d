import { clsx } from "clsx";
import { Command, defaultFilter } from "cmdk";
import { Play, Search } from "lucide-react";
import { Dialog } from "radix-ui";
import { type CSSProperties, type ReactNode, useState } from "react";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import type { Position } from "../../../shared/app/ids.ts";
import { parseFrom, type Stage, stageName } from "../../../shared/app/stage.ts";
import { goesBack, judgeDrawn } from "../../../shared/change/gestures/draw-edge.ts";
import { exitsOf, fromOf, type Outlet, outletsOf } from "../../../shared/change/gestures/link.ts";
import { routesOf } from "../../../shared/kinds/registry.ts";
import { CARD } from "../../canvas/card-geometry.ts";
import { StageIcon } from "../../kinds/stage-icon.tsx";
import { useAdditions, useStarters } from "../../triggers/starters.ts";
import { type Placement, useEditorState, useEditorStore } from "../editor-store.ts";
import { placeStage } from "../gestures/place-stage.ts";
import { drawLink } from "../gestures/selection-actions.ts";
import { toGrid } from "../gestures/snap.ts";
import { useSelect } from "../selection.ts";
import { CONVERT_CHOICES, KIND_CHOICES, OUTPUT_CHOICES, STORE_CHOICES, TABLE_CHOICES } from "../stage-choices.ts";
import { useTryIt } from "../trial/start/controls.tsx";
import { useTrials } from "../trial/trial-context.ts";
import { type Editor, useEditor } from "../use-editor.ts";
import { cornerUnder, outletPoint } from "../viewport.ts";
import { nextStagePlacement, offer, soleNode } from "./command.ts";
import { COMMAND_GROUPS, COMMANDS } from "./commands.ts";
import { ShortcutSheet } from "./shortcuts.tsx";

export function EditorOverlay(): ReactNode {
  const overlay = useEditorState((state) => state.overlay);
  switch (overlay?.kind) {
    case undefined:
      return null;
    case "commands":
      return <CommandPicker />;
    case "shortcuts":
      return <ShortcutSheet />;
    case "connect":
      return <ConnectPicker node={overlay.node} />;
    case "add":
      return <AddPicker placement={overlay.placement} at={overlay.at} />;
  }
}

const LABELS: Record<Placement["kind"], string> = {
  loose: "Add a stage",
  after: "Add a connected stage",
  between: "Insert a stage",
};

/** An edge that is let go within this many pixels of level was meant to run straight. */
const NEARLY_LEVEL = 20;

function AddPicker({ placement, at }: { placement: Placement; at?: Position }): ReactNode {
  const editor = useEditor();
  const choices = stageChoices(editor, placement, at && positionFor(editor, placement, at));
  return <Picker label={LABELS[placement.kind]} groups={[{ choices }]} at={at} />;
}

function stageChoices(editor: Editor, placement: Placement, position?: Position): Choice[] {
  return [...KIND_CHOICES, ...TABLE_CHOICES, ...STORE_CHOICES, ...CONVERT_CHOICES, ...OUTPUT_CHOICES].map(
    ({ type, tool, label, purpose }) => ({
      label,
      icon: <StageIcon kind={type} tool={tool} size="sm" />,
      aside: purpose,
      onSelect: () => placeStage(editor, { type, tool }, placement, position),
    }),
  );
}

/** A connected stage lands with its first port where the edge was let go. */
function positionFor(editor: Editor, placement: Placement, at: Position): Position | undefined {
  if (placement.kind !== "after") return placement.kind === "loose" ? cornerUnder(editor, at) : undefined;
  const { x, y } = editor.flow.screenToFlowPosition(at);
  const inlet = placement.outlet.output === undefined ? CARD.titleMiddle : CARD.head + CARD.row / 2;
  const corner = { x: Math.round(x), y: Math.round(y - inlet) };
  if (!editor.store.getState().snaps) return corner;
  const level = outletPoint(editor, placement.outlet)?.y;
  const isLevel = level !== undefined && Math.abs(level - y) <= NEARLY_LEVEL;
  return { ...toGrid(corner), ...(isLevel && { y: level - inlet }) };
}

function CommandPicker(): ReactNode {
  const editor = useEditor();
  const select = useSelect();
  const trials = useTrialChoices(editor);
  const starters = useStarters().map(({ key, title, summary, icon }) => ({
    label: title,
    icon: <StageIcon kind="form" icon={icon} size="sm" />,
    aside: summary,
    onSelect: () => editor.select([key]),
  }));
  const triggers = useAdditions((id) => editor.select([`trigger:${id}`])).map(
    ({ label, icon, shortcut, onSelect }) => ({
      label: `Add ${label} trigger`,
      icon: <StageIcon kind="form" icon={icon} size="sm" />,
      aside: shortcut,
      onSelect,
    }),
  );
  const places: Choice[] = [
    { label: "Form", icon: <StageIcon kind="form" size="sm" />, onSelect: () => select({ kind: "form" }) },
    ...graphOf(editor.draft.current()).order.map((stage) => ({
      label: stageName(stage),
      icon: <StageIcon kind={stage.stage_type} size="sm" />,
      onSelect: () => select({ kind: "stage", uid: stage.uid }),
    })),
  ];
  const additions = stageChoices(editor, nextStagePlacement(editor)).map((choice) => ({
    ...choice,
    label: `Add ${choice.label}`,
  }));
  const commands = COMMAND_GROUPS.map(({ heading, commands: listed }) => ({
    heading,
    choices: listed
      .filter((command) => command !== COMMANDS.commands && command !== COMMANDS.add)
      .map((command) => offer(command, editor))
      .filter(({ disabled }) => !disabled)
      .map(({ icon: Icon, shortcut, ...rest }) => ({ ...rest, icon: <Icon size={14} />, aside: shortcut })),
  }));
  const groups = [
    { heading: "New stage", choices: additions },
    { heading: "Go to", choices: [...places, ...starters] },
    { heading: "New trigger", choices: triggers },
    { heading: "Try", choices: trials },
    ...commands,
  ];
  return <Picker label={COMMANDS.commands.label} groups={groups} />;
}

function useTrialChoices(editor: Editor): Choice[] {
  const { start, starting, forReal } = useTrials();
  const tryIt = useTryIt();
  const stage = graphOf(editor.draft.current()).byUid.get(soleNode(editor) ?? "");
  const looks = { icon: <Play size={14} />, disabled: starting !== undefined };
  const suffix = forReal ? " for real" : "";
  const test = stage
    ? { aside: stageName(stage), onSelect: () => start({ kind: "stage", uid: stage.uid }) }
    : { aside: "Select a stage first", disabled: true, onSelect: () => undefined };
  return [
    { ...looks, label: `Try it${suffix}`, onSelect: tryIt },
    { ...looks, label: `Test stage${suffix}`, ...test },
  ];
}

/** Every edge that could be dragged out of a node, as a list: those that fit first, and the others with why not. */
function ConnectPicker({ node }: { node: string }): ReactNode {
  const editor = useEditor();
  const definition = editor.draft.current();
  const { byUid, order } = graphOf(definition);
  const others = order.filter(({ uid }) => uid !== node);
  const outlets = [
    ...outletsOf(definition, node),
    ...exitsOf(definition, node),
    ...(byUid.has(node) ? [{ node }] : []),
  ];
  const groups = outlets.map((outlet) => ({
    heading: headingOf(definition, outlet),
    choices: others
      .flatMap((stage) => choicesAt(editor, outlet, stage))
      .sort((a, b) => Number(a.disabled) - Number(b.disabled)),
  }));
  return <Picker label="Connect to" groups={groups} />;
}

function headingOf(definition: AppDefinition, outlet: Outlet): string {
  const from = fromOf(definition, outlet);
  const route = routesOf(graphOf(definition).byUid.get(outlet.node)).find(({ uid }) => uid === outlet.route);
  if (route) return `On the route ${stageName(route)}, run`;
  return from ? `Send ${parseFrom(from).output} to` : "Send nothing, but run before";
}

function choicesAt(editor: Editor, outlet: Outlet, stage: Stage): Choice[] {
  const { draft } = editor;
  const isBack = goesBack(draft.current(), { outlet, inlet: { stage: stage.uid } });
  const ports = outlet.output === undefined || isBack ? [] : stage.artifact_inputs;
  return [undefined, ...ports].map((port) => {
    const link = { outlet, inlet: { stage: stage.uid, port: port?.uid } };
    const verdict = judgeDrawn(draft.current(), link);
    return {
      label: port ? `${stageName(stage)}, as its ${port.id}` : stageName(stage),
      icon: <StageIcon kind={stage.stage_type} size="sm" />,
      aside: verdict.kind === "fits" ? undefined : verdict.reason,
      disabled: verdict.kind === "refused",
      onSelect: () => drawLink(editor, link),
    };
  });
}

interface Choice {
  label: string;
  icon: ReactNode;
  /** Shown at the far end: its keys, what it is, or why it cannot be chosen. */
  aside?: string;
  disabled?: boolean;
  onSelect(): void;
}

interface PickerProps {
  label: string;
  groups: { heading?: string; choices: Choice[] }[];
  /** Opens at this point of the window rather than in the middle. */
  at?: Position;
}

/** A list to search and choose from, shown as the editor's overlay. */
function Picker({ label, groups, at }: PickerProps): ReactNode {
  const store = useEditorStore();
  const [opener] = useState(document.activeElement);
  const close = (): void => store.setState({ overlay: null });

  function giveFocusBack(event: Event): void {
    event.preventDefault();
    const isUnclaimed = document.activeElement === document.body;
    if (isUnclaimed && (opener instanceof HTMLElement || opener instanceof SVGElement)) opener.focus();
  }

  // Not modal: that would restyle the whole page, and with it every node.
  return (
    <Dialog.Root open modal={false} onOpenChange={close}>
      <Dialog.Portal>
        <Dialog.Content
          aria-describedby={undefined}
          onCloseAutoFocus={giveFocusBack}
          onFocusOutside={(event) => event.preventDefault()}
          style={at && beside(at)}
          className={clsx(
            "floating fixed z-40 data-[state=open]:animate-appear",
            at ? "w-90" : "inset-x-3 top-[15dvh] mx-auto max-w-130",
          )}
        >
          <Dialog.Title className="sr-only">{label}</Dialog.Title>
          <Command
            label={label}
            loop
            vimBindings={false}
            filter={(_key, search, words = []) => defaultFilter(words.join(" "), search)}
          >
            <div className="flex items-center gap-2 border-b px-3">
              <Search size={14} className="text-muted" />
              <Command.Input placeholder={label} className="h-10 flex-1 outline-none placeholder:text-muted" />
            </div>
            <Command.List className="max-h-84 scroll-py-1 overflow-y-auto p-1">
              <Command.Empty className="px-2 py-6 text-center text-muted">Nothing matches.</Command.Empty>
              {groups.map(({ heading, choices }, group) => (
                <Command.Group
                  key={heading ?? ""}
                  heading={heading && <p className="px-2 pt-2 pb-1 font-medium text-muted text-xs">{heading}</p>}
                >
                  {choices.map((choice, index) => {
                    const key = `${group} ${index}`;
                    return <Item key={key} value={key} choice={choice} onChosen={close} />;
                  })}
                </Command.Group>
              ))}
            </Command.List>
          </Command>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

function Item({ value, choice, onChosen }: { value: string; choice: Choice; onChosen: () => void }): ReactNode {
  return (
    <Command.Item
      value={value}
      keywords={[choice.label]}
      disabled={choice.disabled}
      onSelect={() => {
        onChosen();
        choice.onSelect();
      }}
      className="flex h-8 cursor-default items-center gap-2 rounded-md px-2 aria-disabled:text-muted aria-selected:bg-fill"
    >
      <span className="flex w-5 shrink-0 justify-center text-muted">{choice.icon}</span>
      <span className="flex-1 truncate">{choice.label}</span>
      <span className="text-muted text-sm">{choice.aside}</span>
    </Command.Item>
  );
}

function beside({ x, y }: Position): CSSProperties {
  return { left: `min(${x}px, 100vw - 23rem)`, top: `min(${y - 20}px, 100dvh - 14rem)` };
}
