import type { ReactNode } from "react";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { parseFrom, type Stage, stageName } from "../../../shared/app/stage.ts";
import { connect } from "../../../shared/change/gestures/connect.ts";
import { fromOf, judgeLink, type Outlet, outletsOf } from "../../../shared/change/gestures/link.ts";
import { StageIcon } from "../../kinds/stage-icon.tsx";
import { type Editor, useEditor } from "../use-editor.ts";
import { type Choice, Picker } from "./picker.tsx";

/** Every edge that could be dragged out of a node, as a list: those that fit first, and the others with why not. */
export function ConnectPicker({ node }: { node: string }): ReactNode {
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
