import type { ReactNode } from "react";
import { FORMATS } from "../../../shared/app/data-type.ts";
import type { StageOf } from "../../../shared/app/stage.ts";
import { TemplateBox } from "../../editor/code/template-box.tsx";
import { FailureRow, ForEachRow, RunIfRow } from "../../editor/panels/flow-rows.tsx";
import { Block } from "../../editor/panels/layout/block.tsx";
import { Setting } from "../../editor/panels/layout/spot.tsx";
import { Produces } from "../../editor/panels/produces.tsx";
import { RepeatRow, RequestChanges } from "../../editor/panels/repeat.tsx";
import { Takes } from "../../editor/panels/takes.tsx";
import { useStageEdit } from "../../editor/panels/use-edit.ts";
import { Reviewers, UnansweredRow } from "./reviewers.tsx";

const WRITABLE_FORMATS = FORMATS.filter((format) => format !== "image" && format !== "file");

export function HumanPanel({ stage }: { stage: StageOf<"human"> }): ReactNode {
  const change = useStageEdit(stage);
  return (
    <>
      <Block>
        <Setting name="human_message" label="Message">
          <TemplateBox
            stage={stage}
            value={stage.human_message}
            placeholder="Tell the reviewer what to look for."
            onChange={(human_message) => change({ human_message })}
            className="max-h-80 min-h-24"
          />
        </Setting>
      </Block>
      <RequestChanges stage={stage} />
      <Takes stage={stage} />
      <Produces stage={stage} formats={WRITABLE_FORMATS} />
      <Reviewers stage={stage} />
      <UnansweredRow stage={stage} />
      <RunIfRow stage={stage} />
      <ForEachRow stage={stage} />
      <RepeatRow stage={stage} />
      <FailureRow stage={stage} />
    </>
  );
}
