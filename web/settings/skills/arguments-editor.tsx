import { X } from "lucide-react";
import type { ReactNode } from "react";
import { stringsIn } from "../../../shared/app/schema-fit.ts";
import type { JsonObject } from "../../../shared/json.ts";
import { fileParameter, isFileParameter } from "../../../shared/run/tool-file.ts";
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
import { IconButton } from "../../ui/icon-button.tsx";
import { Input } from "../../ui/input.tsx";
import { Select, type SelectOption } from "../../ui/select.tsx";

const KINDS: SelectOption<SchemaKind | "file">[] = [
  ...Object.keys(SCHEMA_KINDS)
    .filter(isSchemaKind)
    .map((value) => ({ value, label: SCHEMA_KINDS[value] })),
  { value: "file", label: "File" },
];

export function ArgumentsEditor({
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
