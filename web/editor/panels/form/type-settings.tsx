import { X } from "lucide-react";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { z } from "zod";
import { typeOf } from "../../../../shared/app/data-type.ts";
import type { Field, FieldOf, FileField } from "../../../../shared/app/field.ts";
import { FORM, stageName } from "../../../../shared/app/stage.ts";
import type { DataRename } from "../../../../shared/change/data-rename.ts";
import { labelOption, replaceOption, scriptWithOption } from "../../../../shared/change/gestures/options.ts";
import { readerOfAnswerData, renameAnswerData } from "../../../../shared/change/gestures/rename-answer-data.ts";
import type { FieldOption } from "../../../../shared/fields/choice.ts";
import { addDays, localToday } from "../../../../shared/fields/date.ts";
import { JsonBox } from "../../../form/json-box.tsx";
import { FILE_KINDS } from "../../../form/upload.ts";
import { Checkbox } from "../../../ui/checkbox.tsx";
import { DateBox } from "../../../ui/date-box.tsx";
import { IconButton } from "../../../ui/icon-button.tsx";
import { Labelled } from "../../../ui/labelled.tsx";
import { Select } from "../../../ui/select.tsx";
import { Switch } from "../../../ui/switch.tsx";
import { useDraftActions } from "../../draft/draft-context.ts";
import { AddInput } from "../controls/add-input.tsx";
import { NameInput, useRowKeys } from "../controls/name-input.tsx";
import { NumberInput } from "../controls/number-input.tsx";
import { TextInput } from "../controls/text-input.tsx";
import { SchemaEditor } from "../data-type/schema-editor.tsx";
import { TypeEditor } from "../data-type/type-editor.tsx";
import { Setting, Spot } from "../layout/spot.tsx";
import { orNothing, useFieldEdit } from "../use-edit.ts";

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
    case "json":
      return <JsonSettings field={field} />;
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

function JsonSettings({ field }: { field: FieldOf<"json"> }): ReactNode {
  const change = useFieldEdit(field);
  const { edit, current } = useDraftActions();
  function rename(data: DataRename): void {
    const script = readerOfAnswerData(current(), field, data);
    const old = data.value ?? data.path.at(-1);
    if (script) toast(`The code of ${stageName(script)} uses “${old}”. Change it to “${data.to}” there first.`);
    else edit(renameAnswerData(field.uid, data));
  }
  return (
    <>
      <Spot name="schema">
        <SchemaEditor title="Shape" schema={field.schema} onRename={rename} onChange={(schema) => change({ schema })} />
      </Spot>
      <Setting name="default" label="Default">
        <JsonBox
          keepsUnfinished
          value={field.default}
          placeholder="None"
          onChange={(value) => change({ default: value === "" ? undefined : value })}
        />
      </Setting>
    </>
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

function ChoiceSettings({ field }: { field: FieldOf<"select" | "multiselect"> }): ReactNode {
  const change = useFieldEdit(field);
  const { edit, current } = useDraftActions();
  const { options } = field;
  const keys = useRowKeys(options.map(({ value }) => value));
  const defaults = [field.default ?? []].flat();

  /** A default that is no longer an option goes. Where only one can be chosen, it is the last. */
  function commit(next: FieldOption[], chosen: string[] = defaults): void {
    const kept = chosen.filter((value) => next.some((option) => option.value === value));
    change(
      field.type === "multiselect"
        ? { options: next, default: orNothing(kept) }
        : { options: next, default: kept.at(-1) },
    );
  }

  function changeValue(option: FieldOption, value: string): void {
    const script = scriptWithOption(current(), field, option.value);
    if (options.some((other) => other !== option && other.value === value)) {
      toast(`Another option has the value “${value}”, so “${option.value}” was kept.`);
    } else if (script && !scriptWithOption(current(), field, value)) {
      toast(`The code of ${stageName(script)} uses “${option.value}”. Change it to “${value}” there first.`);
    } else edit(replaceOption(field.uid, option.value, { ...option, value }));
  }

  return (
    <Spot name="options" also={["default"]}>
      <div className="flex items-baseline gap-1 text-sm">
        <span className="flex-1 font-semibold">Options</span>
        {options.length > 0 && (
          <>
            <span className="w-20 text-muted">Value</span>
            <span className="w-13 text-muted">Default</span>
          </>
        )}
      </div>
      {options.map((option, index) => (
        <div key={keys[index]} className="flex items-center gap-1">
          <NameInput
            aria-label={`Option ${index + 1}`}
            value={option.label}
            taken={options.map(({ label }) => label)}
            onChange={(label) => edit(labelOption(field.uid, option.value, label))}
          />
          <NameInput
            optional
            aria-label={`Value of option ${index + 1}`}
            value={option.value === option.label ? "" : option.value}
            taken={[]}
            placeholder="The same"
            onChange={(value) => changeValue(option, value || option.label)}
            className="w-20 shrink-0 px-2 text-sm"
          />
          <Checkbox
            aria-label={`${option.label} is a default`}
            checked={defaults.includes(option.value)}
            onChange={(on) =>
              commit(options, on ? [...defaults, option.value] : defaults.filter((value) => value !== option.value))
            }
            className="size-7 shrink-0 justify-center"
          />
          <IconButton
            icon={X}
            size="sm"
            label={`Remove ${option.label}`}
            onClick={() => commit(options.toSpliced(index, 1))}
            className="-mr-1"
          />
        </div>
      ))}
      <AddInput
        keepsCommas
        label="Add an option"
        present={options.map(({ value }) => value)}
        onAdd={(labels) => commit([...options, ...labels.map((label) => ({ label, value: label }))])}
      />
    </Spot>
  );
}

const DAYS = [
  { value: "none", label: "None" },
  { value: "today", label: "The day of the run" },
  { value: "yesterday", label: "The day before the run" },
  { value: "fixed", label: "A fixed date" },
] as const;

const RANGES = [
  { value: "none", label: "None" },
  { value: "last7days", label: "The last 7 days" },
  { value: "last30days", label: "The last 30 days" },
  { value: "thisMonth", label: "This month" },
  { value: "lastMonth", label: "Last month" },
  { value: "fixed", label: "Fixed dates" },
] as const;

function DateSettings({ field }: { field: FieldOf<"date"> }): ReactNode {
  const change = useFieldEdit(field);
  const choice = field.dynamic_default ?? (field.default === undefined ? "none" : "fixed");
  return (
    <>
      <Setting name="default" label="Default">
        <Select
          value={choice}
          options={DAYS}
          onChange={(next) =>
            change({
              dynamic_default: next === "none" || next === "fixed" ? undefined : next,
              default: next === "fixed" ? localToday() : undefined,
            })
          }
        />
      </Setting>
      {choice === "fixed" && (
        <DateBox
          aria-label="Default date"
          className="-mt-2"
          value={field.default ?? ""}
          onChange={(day) => change({ default: day })}
        />
      )}
    </>
  );
}

function DateRangeSettings({ field }: { field: FieldOf<"daterange"> }): ReactNode {
  const change = useFieldEdit(field);
  const range = field.dynamic_default ? undefined : field.default;
  return (
    <>
      <Setting name="default" label="Default">
        <Select
          value={field.dynamic_default ?? (range ? "fixed" : "none")}
          options={RANGES}
          onChange={(next) =>
            change({
              dynamic_default: next === "none" || next === "fixed" ? undefined : next,
              default: next === "fixed" ? { from: addDays(localToday(), -6), to: localToday() } : undefined,
            })
          }
        />
      </Setting>
      {range && (
        <div className="-mt-2 flex gap-2">
          <DateBox
            aria-label="Default start"
            value={range.from}
            onChange={(from) => change({ default: { ...range, from } })}
          />
          <DateBox aria-label="Default end" value={range.to} onChange={(to) => change({ default: { ...range, to } })} />
        </div>
      )}
    </>
  );
}
