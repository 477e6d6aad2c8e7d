import { Play } from "lucide-react";
import type { ReactNode } from "react";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import type { Position } from "../../../shared/app/ids.ts";
import { parseFrom, type Stage, stageName } from "../../../shared/app/stage.ts";
import { connect } from "../../../shared/change/gestures/connect.ts";
import { fromOf, judgeLink, type Outlet, outletsOf } from "../../../shared/change/gestures/link.ts";
import { CARD } from "../../canvas/card-geometry.ts";
import { StageIcon } from "../../kinds/stage-icon.tsx";
import { type Placement, useEditorState } from "../editor-store.ts";
import { placeStage } from "../gestures/place-stage.ts";
import { toGrid } from "../gestures/snap.ts";
import { useSelect } from "../selection.ts";
import { KIND_CHOICES, OUTPUT_CHOICES, TABLE_CHOICES } from "../stage-choices.ts";
import { useTryIt } from "../trial/start/controls.tsx";
import { useTrials } from "../trial/trial-context.ts";
import { type Editor, useEditor } from "../use-editor.ts";
import { cornerUnder, outletPoint } from "../viewport.ts";
import { nextStagePlacement, offer, soleNode } from "./command.ts";
import { COMMAND_GROUPS, COMMANDS } from "./commands.ts";
import { type Choice, Picker } from "./picker.tsx";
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
  return [...KIND_CHOICES, ...TABLE_CHOICES, ...OUTPUT_CHOICES].map(({ type, tool, label, purpose }) => ({
    label,
    icon: <StageIcon kind={type} tool={tool} size="sm" />,
    aside: purpose,
    onSelect: () => placeStage(editor, { type, tool }, placement, position),
  }));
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
    { heading: "Go to", choices: places },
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
  const outlets = [...outletsOf(definition, node), ...(byUid.has(node) ? [{ node }] : [])];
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
  return from ? `Send ${parseFrom(from).output} to` : "Send nothing, but run before";
}

function choicesAt({ draft }: Editor, outlet: Outlet, stage: Stage): Choice[] {
  const ports = outlet.output === undefined ? [] : stage.artifact_inputs;
  return [undefined, ...ports].map((port) => {
    const link = { outlet, inlet: { stage: stage.uid, port: port?.uid } };
    const verdict = judgeLink(draft.current(), link);
    return {
      label: port ? `${stageName(stage)}, as its ${port.id}` : stageName(stage),
      icon: <StageIcon kind={stage.stage_type} size="sm" />,
      aside: verdict.kind === "fits" ? undefined : verdict.reason,
      disabled: verdict.kind === "refused",
      onSelect: () => draft.edit(connect(link)),
    };
  });
}
