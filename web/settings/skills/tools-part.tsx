import { Code, Globe, Plug, Plus, Trash2, X } from "lucide-react";
import type { ReactNode } from "react";
import { stringsIn } from "../../../shared/app/fit.ts";
import type { JsonObject } from "../../../shared/json.ts";
import { fileParameter, isFileParameter } from "../../../shared/run/tool-file.ts";
import { HTTP_METHODS, type ToolOfKind } from "../../../shared/skills/own-skill.ts";
import { CodeBox } from "../../editor/code/code-box.tsx";
import { SCRIPT_LANGUAGES } from "../../editor/code/script-languages.ts";
import { AddInput } from "../../editor/panels/controls/add-input.tsx";
import { NameInput } from "../../editor/panels/controls/name-input.tsx";
import { PartOptions } from "../../editor/panels/data-type/part-options.tsx";
import {
  isSchemaKind,
  kindOfSchema,
  propertyList,
  SCHEMA_KINDS,
  type SchemaKind,
  withKind,
  withList,
  withoutProperty,
  withProperty,
  withPropertyRenamed,
  withRequired,
} from "../../editor/panels/data-type/schema-parts.ts";
import { Chip } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { Checkbox } from "../../ui/checkbox.tsx";
import { IconButton } from "../../ui/icon-button.tsx";
import { Input } from "../../ui/input.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Menu } from "../../ui/menu.tsx";
import { Select, type SelectOption } from "../../ui/select.tsx";
import { PairsEditor } from "./pairs-editor.tsx";
import { Part } from "./part.tsx";
import { blankTool, EFFECT_OPTIONS, type FormPartProps, type SkillForm, STARTER_CODE } from "./skill-form.ts";
import { TryTool } from "./try-tool.tsx";

export function ToolsPart({ form, change, errorAt }: FormPartProps): ReactNode {
  const { tools, server } = form.definition;
  const items = [
    { label: "A script", icon: Code, onSelect: () => change({ tools: [...tools, blankTool("script")] }) },
    { label: "An HTTP request", icon: Globe, onSelect: () => change({ tools: [...tools, blankTool("http")] }) },
    {
      label: "An MCP server’s tools",
      icon: Plug,
      disabled: server !== undefined,
      onSelect: () => change({ server: { transport: "http", url: "", auth: "none" } }),
    },
  ];
  const trigger = (
    <Button size="sm" icon={Plus}>
      Add a tool
    </Button>
  );
  return (
    <Part
      title={server ? "Other tools" : "Tools"}
      hint="A narrow tool does one thing, so a model can do no more than that with it."
      action={<Menu trigger={trigger} items={items} />}
    >
      {tools.map(
        (tool, index) =>
          tool.kind !== "mcp" && (
            <ToolCard
              key={index}
              form={form}
              tool={tool}
              errorAt={(key) => errorAt(`definition.tools[${index}].${key}`)}
              onChange={(changed) => change({ tools: tools.with(index, changed) })}
              onRemove={() => change({ tools: tools.toSpliced(index, 1) })}
            />
          ),
      )}
    </Part>
  );
}

type WrittenTool = ToolOfKind<"script" | "http">;

interface ToolCardProps {
  form: SkillForm;
  tool: WrittenTool;
  errorAt: (key: string) => string | undefined;
  onChange: (tool: WrittenTool) => void;
  onRemove: () => void;
}

const LANGUAGES = [
  { value: "node", label: "JavaScript" },
  { value: "python", label: "Python" },
] as const;

function ToolCard({ form, tool, errorAt, onChange, onRemove }: ToolCardProps): ReactNode {
  const [Icon, kind] = tool.kind === "script" ? [Code, "Script"] : [Globe, "HTTP request"];
  return (
    <fieldset aria-label={tool.name || `New ${kind}`} className="min-w-0 rounded-lg border">
      <div className="flex flex-wrap items-center gap-2 border-b px-3.5 py-2">
        <Icon size={14} className="text-muted" />
        <span className="flex-1 font-semibold">{kind}</span>
        <Checkbox
          className="mr-2 text-sm"
          label="Offer to stages"
          checked={tool.offered}
          onChange={(offered) => onChange({ ...tool, offered })}
        />
        <TryTool form={form} tool={tool} />
        <IconButton icon={Trash2} size="sm" label="Remove this tool" onClick={onRemove} />
      </div>
      <div className="flex flex-col gap-4 p-3.5">
        <div className="grid gap-4 sm:grid-cols-[2fr_1fr]">
          <Labelled label="Tool name" error={errorAt("name")}>
            <Input
              value={tool.name}
              placeholder="find_order"
              spellCheck={false}
              onChange={(event) => onChange({ ...tool, name: event.target.value.replace(/\s/g, "_") })}
            />
          </Labelled>
          <Labelled label="Effect">
            <Select value={tool.effect} options={EFFECT_OPTIONS} onChange={(effect) => onChange({ ...tool, effect })} />
          </Labelled>
        </div>
        <Labelled label="What it does" hint="A model chooses its tools by this.">
          <Input
            value={tool.description}
            onChange={(event) => onChange({ ...tool, description: event.target.value })}
          />
        </Labelled>
        <ArgumentsEditor schema={tool.parameters} onChange={(parameters) => onChange({ ...tool, parameters })} />
        {tool.kind === "http" ? (
          <RequestFields tool={tool} errorAt={errorAt} onChange={onChange} />
        ) : (
          <ScriptFields tool={tool} error={errorAt("code")} onChange={onChange} />
        )}
      </div>
    </fieldset>
  );
}

function ScriptFields({
  tool,
  error,
  onChange,
}: Pick<ToolCardProps, "onChange"> & { tool: ToolOfKind<"script">; error?: string }): ReactNode {
  const isStarter = tool.code === STARTER_CODE[tool.language];
  const hint = (
    <>
      <Chip>ctx.input</Chip> holds the arguments, and <Chip>ctx.call</Chip> reaches this skill’s requests. It runs in
      the sandbox, for up to 60 s.
    </>
  );
  return (
    <>
      <Labelled label="Language" className="sm:w-1/3">
        <Select
          value={tool.language}
          options={LANGUAGES}
          onChange={(language) => onChange({ ...tool, language, code: isStarter ? STARTER_CODE[language] : tool.code })}
        />
      </Labelled>
      <Labelled label="Script" hint={hint} error={error}>
        <CodeBox
          value={tool.code}
          language={SCRIPT_LANGUAGES[tool.language]}
          className="max-h-120 min-h-32 font-mono text-sm [font-variant-ligatures:none]"
          onChange={(code) => onChange({ ...tool, code })}
        />
      </Labelled>
    </>
  );
}

const KINDS: SelectOption<SchemaKind | "file">[] = [
  ...Object.keys(SCHEMA_KINDS)
    .filter(isSchemaKind)
    .map((value) => ({ value, label: SCHEMA_KINDS[value] })),
  { value: "file", label: "File" },
];

function ArgumentsEditor({
  schema,
  onChange,
}: {
  schema: JsonObject;
  onChange: (schema: JsonObject) => void;
}): ReactNode {
  const properties = propertyList(schema);
  const names = properties.map(([name]) => name);
  const add = (whole: JsonObject, name: string): JsonObject =>
    withRequired(withProperty(whole, name, { type: "string" }), name, true);
  return (
    <fieldset className="flex min-w-0 flex-col gap-1.5">
      <legend className="mb-1.5 font-semibold text-sm">Arguments</legend>
      {properties.map(([name, property], index) => {
        const edit = (next: JsonObject): void => onChange(withProperty(schema, name, next));
        const description = String(property.description ?? "");
        return (
          <div key={index} className="grid grid-cols-[1fr_8rem_2fr_auto_auto] items-center gap-1.5">
            <NameInput
              aria-label={`Name of ${name}`}
              value={name}
              taken={names}
              onChange={(renamed) => onChange(withPropertyRenamed(schema, name, renamed))}
            />
            <Select
              aria-label={`Type of ${name}`}
              value={isFileParameter(property) ? "file" : kindOfSchema(property)}
              placeholder="Custom"
              options={KINDS}
              onChange={(kind) => edit(kind === "file" ? fileParameter(description) : withKind({ description }, kind))}
            />
            <Input
              aria-label={`Description of ${name}`}
              value={description}
              placeholder="What a model should put here"
              onChange={(event) => edit({ ...property, description: event.target.value })}
            />
            <PartOptions
              name={name}
              isRequired={stringsIn(schema.required).includes(name)}
              onRequired={(isRequired) => onChange(withRequired(schema, name, isRequired))}
              allowed={kindOfSchema(property) === "string" ? stringsIn(property.enum) : undefined}
              onReword={(value, to) =>
                edit(
                  withList(
                    property,
                    "enum",
                    stringsIn(property.enum).map((each) => (each === value ? to : each)),
                  ),
                )
              }
              onAllowed={(values) => edit(withList(property, "enum", values))}
            />
            <IconButton
              icon={X}
              size="sm"
              label={`Remove ${name}`}
              onClick={() => onChange(withoutProperty(schema, name))}
            />
          </div>
        );
      })}
      <AddInput label="Add an argument" present={names} onAdd={(added) => onChange(added.reduce(add, schema))} />
    </fieldset>
  );
}

type HttpTool = ToolOfKind<"http">;

interface RequestFieldsProps {
  tool: HttpTool;
  errorAt: (key: string) => string | undefined;
  onChange: (tool: HttpTool) => void;
}

const METHODS = HTTP_METHODS.map((value) => ({ value, label: value }));
const ENCODINGS = [
  { value: "json", label: "Sent as JSON" },
  { value: "form", label: "Sent as a form" },
  { value: "multipart", label: "Sent as a form with files" },
] as const;

function RequestFields({ tool, errorAt, onChange }: RequestFieldsProps): ReactNode {
  const hasBody = tool.method !== "GET";

  /** The effect follows the method, so that a write is never left marked as a read by oversight. */
  function chooseMethod(method: HttpTool["method"]): void {
    onChange({ ...tool, method, effect: method === "GET" ? "read" : hasBody ? tool.effect : "write" });
  }

  const hint = (
    <>
      Write <Chip>{"{{id}}"}</Chip> for an argument, here or in a value below. The host is fixed.
    </>
  );
  return (
    <>
      <div className="grid gap-4 sm:grid-cols-[7rem_1fr]">
        <Labelled label="Method">
          <Select value={tool.method} options={METHODS} onChange={chooseMethod} />
        </Labelled>
        <Labelled label="Address" hint={hint} error={errorAt("url")}>
          <Input
            value={tool.url}
            placeholder="https://api.example.com/orders/{{id}}"
            spellCheck={false}
            onChange={(event) => onChange({ ...tool, url: event.target.value })}
          />
        </Labelled>
      </div>
      <fieldset className="min-w-0">
        <legend className="mb-1.5 font-semibold text-sm">Headers</legend>
        <PairsEditor
          noun="header"
          pairs={tool.headers}
          example={{ name: "Authorization", value: "Bearer {{secrets.api_key}}" }}
          error={errorAt("headers")}
          onChange={(headers) => onChange({ ...tool, headers })}
        />
      </fieldset>
      <fieldset className="min-w-0">
        <legend className="mb-1.5 font-semibold text-sm">{hasBody ? "Body" : "Query"}</legend>
        {hasBody && tool.fields.length > 0 && (
          <Select
            aria-label="Body format"
            className="mb-1.5 w-60"
            value={tool.encoding}
            options={ENCODINGS}
            onChange={(encoding) => onChange({ ...tool, encoding })}
          />
        )}
        <PairsEditor
          noun="field"
          pairs={tool.fields}
          example={hasBody ? { name: "customer.email", value: "{{email}}" } : { name: "status", value: "{{status}}" }}
          error={errorAt("fields")}
          onChange={(fields) => onChange({ ...tool, fields })}
        />
      </fieldset>
    </>
  );
}
