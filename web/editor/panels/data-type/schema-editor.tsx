import { X } from "lucide-react";
import type { ReactNode } from "react";
import { stringsIn } from "../../../../shared/app/fit.ts";
import { isReply, learnReplySchema } from "../../../../shared/app/learn-schema.ts";
import type { DataRename } from "../../../../shared/change/data-rename.ts";
import { type JsonObject, parseJsonText } from "../../../../shared/json.ts";
import type { Artifact } from "../../../../shared/run/run.ts";
import { fetchText } from "../../../artifacts/artifact-queries.ts";
import { useFileText } from "../../../form/upload.ts";
import { IconButton } from "../../../ui/icon-button.tsx";
import { Select } from "../../../ui/select.tsx";
import { AddInput } from "../controls/add-input.tsx";
import { NameInput, useRowKeys } from "../controls/name-input.tsx";
import { inferSchema } from "./infer-type.ts";
import { PartOptions } from "./part-options.tsx";
import { SampleGroup } from "./sample-group.tsx";
import {
  isSchemaKind,
  itemsOf,
  kindOfSchema,
  propertyList,
  SCHEMA_KINDS,
  withKind,
  withList,
  withoutProperty,
  withProperty,
  withRequired,
} from "./schema-parts.ts";

const KIND_OPTIONS = Object.keys(SCHEMA_KINDS)
  .filter(isSchemaKind)
  .map((value) => ({ value, label: SCHEMA_KINDS[value] }));

interface SchemaEditorProps {
  title: string;
  schema: JsonObject | undefined;
  lastOutput?: Artifact;
  onChange: (schema: JsonObject | undefined) => void;
  onRename: (rename: DataRename) => void;
}

export function SchemaEditor({ title, schema = {}, lastOutput, onChange, onRename }: SchemaEditorProps): ReactNode {
  const textOf = useFileText();
  const change = (next: JsonObject): void => onChange(Object.keys(next).length > 0 ? next : undefined);
  return (
    <SampleGroup
      title={title}
      accept=".json"
      lastOutput={lastOutput}
      read={async (sample) =>
        readJson(sample.name, await (sample instanceof File ? textOf(sample) : fetchText(sample)))
      }
      onRead={(sample) => change(isReply(sample) ? learnReplySchema([sample]) : inferSchema([sample]))}
    >
      <KindSelect label="Type of the whole" schema={schema} onChange={change} />
      <Contents name="the whole" schema={schema} onChange={change} onRename={onRename} />
    </SampleGroup>
  );
}

function readJson(name: string, text: string): unknown {
  try {
    return parseJsonText(text);
  } catch (cause) {
    throw new Error(`${name} is not JSON. Choose a .json file that holds one example.`, { cause });
  }
}

interface PartProps {
  schema: JsonObject;
  onChange: (schema: JsonObject) => void;
}

interface NamedPartProps extends PartProps {
  name: string;
  /** Its path starts inside `schema`. */
  onRename: (rename: DataRename) => void;
}

function KindSelect({
  label,
  schema,
  onChange,
  className,
}: PartProps & { label: string; className?: string }): ReactNode {
  return (
    <Select
      aria-label={label}
      value={kindOfSchema(schema)}
      placeholder="Custom"
      options={KIND_OPTIONS}
      onChange={(kind) => onChange(withKind(schema, kind))}
      className={className}
    />
  );
}

/** A list's items or a group's properties. */
function Contents({ name, schema, onChange, onRename }: NamedPartProps): ReactNode {
  const kind = kindOfSchema(schema);
  const properties = propertyList(schema);
  const keys = useRowKeys(properties.map(([key]) => key));
  if (kind === "array") {
    const items = { schema: itemsOf(schema), onChange: (next: JsonObject) => onChange({ ...schema, items: next }) };
    return (
      <>
        <div className="flex items-center gap-2">
          <span className="shrink-0 text-muted text-sm">Each item is</span>
          <KindSelect label={`Type of each item of ${name}`} {...items} className="flex-1" />
        </div>
        <Contents name={`an item of ${name}`} {...items} onRename={onRename} />
      </>
    );
  }
  if (kind !== "object") return null;
  const add = (group: JsonObject, added: string): JsonObject =>
    withRequired(withProperty(group, added, { type: "string" }), added, true);
  return (
    <>
      {properties.map(([key, property], index) => (
        <Property
          key={keys[index]}
          name={key}
          property={property}
          schema={schema}
          onChange={onChange}
          onRename={onRename}
        />
      ))}
      <AddInput
        label={name === "the whole" ? "Add a property" : `Add a property to ${name}`}
        present={properties.map(([key]) => key)}
        onAdd={(added) => onChange(added.reduce(add, schema))}
      />
    </>
  );
}

function Property({
  name,
  property,
  schema,
  onChange,
  onRename,
}: NamedPartProps & { property: JsonObject }): ReactNode {
  const own = { schema: property, onChange: (next: JsonObject) => onChange(withProperty(schema, name, next)) };
  return (
    <>
      <div className="flex items-center gap-1">
        <NameInput
          aria-label={`Name of ${name}`}
          value={name}
          taken={propertyList(schema).map(([key]) => key)}
          onChange={(to) => onRename({ path: [name], to })}
        />
        <KindSelect label={`Type of ${name}`} {...own} className="w-25 shrink-0" />
        <PartOptions
          name={name}
          isRequired={stringsIn(schema.required).includes(name)}
          onRequired={(isRequired) => onChange(withRequired(schema, name, isRequired))}
          allowed={kindOfSchema(property) === "string" ? stringsIn(property.enum) : undefined}
          onReword={(value, to) => onRename({ path: [name], value, to })}
          onAllowed={(values) => own.onChange(withList(property, "enum", values))}
        />
        <IconButton
          icon={X}
          size="sm"
          label={`Remove ${name}`}
          onClick={() => onChange(withoutProperty(schema, name))}
          className="-mx-1"
        />
      </div>
      <div className="ml-1.5 flex flex-col gap-1.5 border-line-strong border-l pl-2 empty:hidden">
        <Contents name={name} {...own} onRename={(rename) => onRename({ ...rename, path: [name, ...rename.path] })} />
      </div>
    </>
  );
}
