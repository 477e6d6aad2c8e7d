import { Play } from "lucide-react";
import type { ReactNode } from "react";
import { graphOf } from "../../../shared/app/graph.ts";
import { stageName } from "../../../shared/app/stage.ts";
import { StageIcon } from "../../kinds/stage-icon.tsx";
import { useTryIt } from "../trial/start/use-try-it.ts";
import { useTrials } from "../trial/trial-context.ts";
import { type Editor, useEditor } from "../use-editor.ts";
import { useSelect } from "../use-selection.ts";
import { stageChoices } from "./add-picker.tsx";
import { offer } from "./command.ts";
import { COMMAND_GROUPS, COMMANDS } from "./commands.ts";
import { type Choice, Picker } from "./picker.tsx";
import { nextStagePlacement, soleNode } from "./subjects.ts";

export function CommandPicker(): ReactNode {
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
