import { lazy, type ReactNode } from "react";
import type { ToolDescription } from "../../../shared/app/capabilities.ts";
import { stringsIn } from "../../../shared/app/fit.ts";
import { idAsWords } from "../../../shared/app/ids.ts";
import type { StageOf } from "../../../shared/app/stage.ts";
import { chooseTool } from "../../../shared/change/gestures/stages.ts";
import type { JsonObject } from "../../../shared/json.ts";
import { dataToolOf } from "../../../shared/kinds/tool/data-tools.ts";
import { HTTP_REQUEST } from "../../../shared/skills/body-format.ts";
import { kindOfSchema, propertyList } from "../../editor/panels/data-type/schema-parts.ts";
import { FailureRow, ForEachRow, LimitsRow, RunIfRow } from "../../editor/panels/flow-rows.tsx";
import { Block, Hint } from "../../editor/panels/layout/block.tsx";
import { Setting } from "../../editor/panels/layout/spot.tsx";
import { Produces } from "../../editor/panels/produces.tsx";
import { useSkills } from "../../editor/panels/skill-blocks.tsx";
import { ApprovalSwitch, IdempotentSwitch, StageConnects } from "../../editor/panels/stage-skills.tsx";
import { Takes } from "../../editor/panels/takes.tsx";
import { useEdit, useStageEdit } from "../../editor/panels/use-edit.ts";
import type { Parameter } from "../../editor/panels/values/arguments.tsx";
import { Arguments } from "../../editor/panels/values/arguments.tsx";
import { Select } from "../../ui/select.tsx";
import { RequestArguments } from "./request-arguments.tsx";

const DataToolPanel = lazy(async () => ({ default: (await import("./data-tool-panel.tsx")).DataToolPanel }));

export function ToolPanel({ stage }: { stage: StageOf<"tool"> }): ReactNode {
  const dataTool = dataToolOf(stage);
  return dataTool ? <DataToolPanel stage={stage} tool={dataTool} /> : <CallPanel stage={stage} />;
}

function CallPanel({ stage }: { stage: StageOf<"tool"> }): ReactNode {
  const edit = useEdit();
  const change = useStageEdit(stage);
  // A service of the admin's only signs `http_request` in.
  const skills = useSkills().filter(({ connect }) => !connect?.hosts);
  const tools = skills.flatMap((skill) => skill.tools);
  const connect = skills.find((skill) => skill.tools.some(({ name }) => name === stage.tool))?.connect;
  const tool = tools.find(({ name }) => name === stage.tool);
  const changeArguments = (values: JsonObject): void => change({ arguments: values });
  return (
    <>
      <Block>
        <Setting name="tool" also={["skills", "tools"]} label="Tool" hint={tool?.description}>
          <Select
            value={stage.tool}
            placeholder={stage.tool || "Choose a tool…"}
            options={tools.map(({ name }) => ({ value: name, label: name }))}
            onChange={(name) => edit(chooseTool(stage.uid, name))}
          />
        </Setting>
        {tool?.name === HTTP_REQUEST ? (
          <RequestArguments stage={stage} parameters={parametersOf(tool)} onChange={changeArguments} />
        ) : (
          <Arguments
            stage={stage}
            spot="arguments"
            parameters={tool ? parametersOf(tool) : []}
            values={stage.arguments}
            onChange={changeArguments}
          />
        )}
        {connect && <Hint>It uses the {connect.name} account of whoever runs the App.</Hint>}
        {tool && connect?.permission?.effect !== "read" && <ApprovalSwitch stage={stage} />}
        {tool && !connect && <IdempotentSwitch stage={stage} />}
      </Block>
      {(stage.connects || stage.tool === HTTP_REQUEST) && <StageConnects stage={stage} />}
      <Takes stage={stage} />
      <Produces stage={stage} action={stage.artifact_defs.length > 0 ? false : undefined} />
      <RunIfRow stage={stage} />
      <ForEachRow stage={stage} />
      <LimitsRow stage={stage} />
      <FailureRow stage={stage} />
    </>
  );
}

function parametersOf({ parameters }: ToolDescription): Parameter[] {
  return propertyList(parameters).map(([key, schema]) => {
    const kind = kindOfSchema(schema);
    return {
      key,
      label: idAsWords(key).replace(/\burl\b/i, "URL"),
      hint: typeof schema.description === "string" ? schema.description : undefined,
      isRequired: stringsIn(parameters.required).includes(key),
      // A file is given as a port, like {{chart}}.
      blank: kind === "object" && !stringsIn(schema.required).includes("base64") ? {} : kind === "array" ? [] : "",
      choices: stringsIn(schema.enum).map((value) => ({ label: value, value })),
    };
  });
}
