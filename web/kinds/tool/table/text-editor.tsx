import type { ReactNode } from "react";
import { textSettings } from "../../../../shared/kinds/tool/data-tools.ts";
import { TemplateBox } from "../../../editor/code/template-box.tsx";
import { Labelled } from "../../../ui/labelled.tsx";
import { type EditorProps, useArguments } from "./editor-props.ts";

export function TextEditor({ stage }: EditorProps): ReactNode {
  const [{ text }, change] = useArguments(stage, textSettings);
  return (
    <Labelled label="Text" hint="Markdown. A table that it takes shows as a table, and a chart as a picture.">
      <TemplateBox
        stage={stage}
        value={text}
        placeholder="Type {{ to use an answer from the form, or anything that this stage takes."
        onChange={(next) => change({ text: next })}
        className="max-h-[50vh] min-h-42"
      />
    </Labelled>
  );
}
