import type { ReactNode } from "react";
import { z } from "zod";
import type { Field, FieldOf, FileField } from "../../../../shared/app/field.ts";
import { typeOf } from "../../../../shared/app/port-types.ts";
import { FORM } from "../../../../shared/app/stage.ts";
import { FILE_KINDS } from "../../../form/file-kinds.ts";
import { Labelled } from "../../../ui/labelled.tsx";
import { Switch } from "../../../ui/switch.tsx";
import { NumberInput } from "../controls/number-input.tsx";
import { orNothing } from "../controls/or-nothing.ts";
import { TextInput } from "../controls/text-input.tsx";
import { TypeEditor } from "../data-type/type-editor.tsx";
import { Setting } from "../layout/setting.tsx";
import { Spot } from "../layout/spot.tsx";
import { ChoiceSettings } from "./choice-settings.tsx";
import { DateRangeSettings, DateSettings } from "./date-settings.tsx";
import { useFieldEdit } from "./use-field-edit.ts";

/** The settings that depend on a field's type, its default among them. */
export function TypeSettings({ field }: { field: Field }): ReactNode {
  switch (field.type) {
    case "text":
    case "textarea":
      return <TextSettings field={field} />;
    case "number":
    case "slider":
      return <NumberSettings field={field} />;
    case "select":
    case "radio":
    case "multiselect":
      return <ChoiceSettings field={field} />;
    case "boolean":
      return <BooleanSettings field={field} />;
    case "date":
      return <DateSettings field={field} />;
    case "daterange":
      return <DateRangeSettings field={field} />;
    case "file":
      return <FileSettings field={field} />;
  }
}

function TextSettings({ field }: { field: FieldOf<"text"> }): ReactNode {
  const change = useFieldEdit(field);
  return (
    <>
      <Setting name="default" label="Default">
        <TextInput
          rows={field.type === "textarea" ? 2 : undefined}
          key={field.type}
          value={field.default}
          onChange={(text) => change({ default: orNothing(text) })}
        />
      </Setting>
      <Setting name="placeholder" label="Placeholder">
        <TextInput
          value={field.placeholder}
          placeholder="An example, shown while it is empty"
          onChange={(text) => change({ placeholder: orNothing(text) })}
        />
      </Setting>
    </>
  );
}

const RANGE = [
  { key: "min", label: "Minimum", schema: undefined },
  { key: "max", label: "Maximum", schema: undefined },
  { key: "step", label: "Step", schema: z.number().positive().optional() },
] as const;

function NumberSettings({ field }: { field: FieldOf<"number"> }): ReactNode {
  const change = useFieldEdit(field);
  return (
    <>
      <Spot name="min">
        <div className="grid grid-cols-3 gap-2">
          {RANGE.map(({ key, label, schema }) => (
            <Labelled key={key} label={label}>
              <NumberInput value={field[key]} schema={schema} onChange={(value) => change({ [key]: value })} />
            </Labelled>
          ))}
        </div>
      </Spot>
      <Setting name="default" label="Default">
        <NumberInput value={field.default} onChange={(value) => change({ default: value })} />
      </Setting>
    </>
  );
}

function BooleanSettings({ field }: { field: FieldOf<"boolean"> }): ReactNode {
  const change = useFieldEdit(field);
  if (field.must_be_ticked && !field.default) return null;
  return (
    <Switch
      label="Yes by default"
      checked={field.default === true}
      onChange={(on) => change({ default: on || undefined })}
    />
  );
}

function FileSettings({ field }: { field: FileField }): ReactNode {
  const change = useFieldEdit(field);
  const type = typeOf(field);
  const forDocuments = type.format === "markdown" ? "" : " To read PDFs or Word files, choose Text.";
  return (
    <Spot name="format" also={["columns", "schema"]}>
      <div className="flex flex-col gap-3.5">
        <Switch
          label="Many files"
          hint="Takes several files, or a zip of them. A stage can then run once for each."
          checked={field.multiple === true}
          onChange={(on) => change({ multiple: on || undefined })}
        />
        <TypeEditor
          from={`${FORM}.${field.id}`}
          type={type}
          hint={`Takes: ${FILE_KINDS[type.format].words}.${forDocuments}`}
          onChange={change}
        />
      </div>
    </Spot>
  );
}
