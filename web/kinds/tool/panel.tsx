import { Paperclip } from "lucide-react";
import { lazy, type ReactNode } from "react";
import { portType } from "../../../shared/app/port-types.ts";
import type { StageOf } from "../../../shared/app/stage.ts";
import { chooseTool } from "../../../shared/change/gestures/stages.ts";
import { isRecord, type Json, type JsonObject } from "../../../shared/json.ts";
import { dataToolOf } from "../../../shared/kinds/tool/data-tools.ts";
import { storeToolOf } from "../../../shared/kinds/tool/store/store-tools.ts";
import {
  BODY_TYPES,
  type BodyFormat,
  bodyFormatOf,
  contentTypeIn,
  HTTP_REQUEST,
  isContentType,
  mediaTypeOf,
} from "../../../shared/skills/body-format.ts";
import { useDraft } from "../../editor/draft/draft-context.ts";
import { FailureRow, ForEachRow, LimitsRow, RunIfRow } from "../../editor/panels/flow-rows.tsx";
import { Block, Hint } from "../../editor/panels/layout/block.tsx";
import { Setting } from "../../editor/panels/layout/spot.tsx";
import { Produces } from "../../editor/panels/produces.tsx";
import { RepeatRow } from "../../editor/panels/repeat.tsx";
import { useSkills } from "../../editor/panels/skill-blocks.tsx";
import { ApprovalSwitch, IdempotentSwitch, StageConnects } from "../../editor/panels/stage-skills.tsx";
import { Takes } from "../../editor/panels/takes.tsx";
import { useEdit, useStageEdit } from "../../editor/panels/use-edit.ts";
import { Arguments, type Parameter, parametersOf } from "../../editor/panels/values/arguments.tsx";
import { withEntry } from "../../editor/panels/values/value-editor.tsx";
import { Button } from "../../ui/button.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Menu } from "../../ui/menu.tsx";
import { Select } from "../../ui/select.tsx";
import { Switch } from "../../ui/switch.tsx";
import { ReplyShape } from "./reply-shape.tsx";

const DataToolPanel = lazy(async () => ({ default: (await import("./data-tool-panel.tsx")).DataToolPanel }));
const StorePanel = lazy(async () => ({ default: (await import("./store/store-panel.tsx")).StorePanel }));

export function ToolPanel({ stage }: { stage: StageOf<"tool"> }): ReactNode {
  const [dataTool, storeTool] = [dataToolOf(stage), storeToolOf(stage)];
  if (storeTool) return <StorePanel stage={stage} tool={storeTool} />;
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
        {tool && tool.declaredEffect !== "read" && <ApprovalSwitch stage={stage} />}
        {tool && tool.declaredEffect !== "read" && !connect && <IdempotentSwitch stage={stage} />}
      </Block>
      {stage.tool === HTTP_REQUEST && <ReplyShape key={stage.uid} stage={stage} />}
      {(stage.connects || stage.tool === HTTP_REQUEST) && <StageConnects stage={stage} />}
      <Takes stage={stage} />
      <Produces stage={stage} action={stage.artifact_defs.length > 0 ? false : undefined} />
      <RunIfRow stage={stage} />
      <ForEachRow stage={stage} />
      <RepeatRow stage={stage} />
      <LimitsRow stage={stage} />
      <FailureRow stage={stage} />
    </>
  );
}

type Choice = keyof typeof BODY_TYPES | "automatic" | "other";

const CHOICES: { value: Choice; label: string }[] = [
  { value: "automatic", label: "Automatic" },
  { value: "json", label: "JSON" },
  { value: "form", label: "A form" },
  { value: "multipart", label: "A form with files" },
  { value: "xml", label: "XML" },
  { value: "text", label: "Plain text" },
];

const HINTS: Record<Choice, string> = {
  automatic: "Named values go as JSON, text as plain text, and a file as its bytes.",
  json: "Named values, or JSON written as text. What you fill in is escaped for you.",
  form: "Named values. What you fill in is escaped for you.",
  multipart: "Named values, and files from what this stage takes.",
  xml: "Write it as text. What you fill in is escaped for you.",
  text: "It is sent as it is.",
  other: "It goes as its Content-Type header says.",
};

const NAMED: BodyFormat[] = ["json", "form", "multipart"];

interface RequestProps {
  stage: StageOf<"tool">;
  parameters: Parameter[];
  onChange: (values: JsonObject) => void;
}

/** The arguments of `http_request`. How the body is sent is its Content-Type header, chosen here by name. */
export function RequestArguments({ stage, parameters, onChange }: RequestProps): ReactNode {
  const values = stage.arguments;
  const { headers = {}, body } = values;
  const type = contentTypeIn(headers);
  const choice = choiceOf(type);

  function choose(next: Choice): void {
    if (next === "other" || !isRecord(headers)) return;
    const kept = Object.entries<Json>(headers).filter(([name]) => !isContentType(name));
    const all = next === "automatic" ? kept : [...kept, ["Content-Type", BODY_TYPES[next]]];
    onChange(withEntry(values, "headers", all.length > 0 ? Object.fromEntries(all) : undefined));
  }

  const above = isRecord(headers) && (
    <Labelled label="Send the body as">
      <Select
        value={choice}
        options={choice === "other" ? [...CHOICES, { value: choice, label: mediaTypeOf(type) }] : CHOICES}
        onChange={choose}
      />
    </Labelled>
  );
  const below = choice === "multipart" && (body === undefined || isRecord(body)) && (
    <Files stage={stage} body={body ?? {}} onChange={(next) => onChange({ ...values, body: next })} />
  );
  const blank = NAMED.includes(bodyFormatOf(type)) ? {} : "";
  return (
    <Arguments
      stage={stage}
      spot="arguments"
      parameters={parameters.map((one) => (one.key === "body" ? { ...one, blank, hint: HINTS[choice] } : one))}
      values={values}
      onChange={onChange}
      around={{ key: "body", above, below }}
    />
  );
}

function choiceOf(type: string | undefined): Choice {
  if (!type) return "automatic";
  if (mediaTypeOf(type) === "text/plain") return "text";
  const format = bodyFormatOf(type);
  return CHOICES.find(({ value }) => value === format)?.value ?? "other";
}

const asFile = (port: string): string => `{{${port}}}`;
/** Anything but the bare name is text. */
const asText = (port: string): string => `{{#if ${port}}}{{${port}}}{{/if}}`;

function Files({ stage, body, onChange }: Omit<RequestProps, "parameters"> & { body: JsonObject }): ReactNode {
  const ports = stage.artifact_inputs.map(({ id }) => id);
  const definition = useDraft((state) => state.content);
  const texts = stage.artifact_inputs
    .filter((port) => !["file", "image"].includes(portType(definition, port)?.format ?? ""))
    .map(({ id }) => id);
  const parts = Object.entries(body).flatMap(([name, value]) => {
    const port = texts.find((id) => value === asFile(id) || value === asText(id));
    return port ? { name, port, isFile: value === asFile(port) } : [];
  });
  function attach(port: string): void {
    let name = "file";
    for (let count = 2; Object.hasOwn(body, name); count++) name = `file${count}`;
    onChange({ ...body, [name]: asFile(port) });
  }
  const items = ports.map((port) => ({ label: port, onSelect: () => attach(port) }));
  return (
    <>
      {parts.map(({ name, port, isFile }) => (
        <Switch
          key={name}
          label={`Send ${port} as a file, not as text`}
          checked={isFile}
          onChange={(next) => onChange({ ...body, [name]: next ? asFile(port) : asText(port) })}
        />
      ))}
      <Menu
        items={
          items.length > 0
            ? items
            : [{ label: "First add the file under Takes", disabled: true, onSelect: (): void => {} }]
        }
        trigger={
          <Button size="sm" icon={Paperclip} className="self-start">
            Attach a file
          </Button>
        }
      />
    </>
  );
}
