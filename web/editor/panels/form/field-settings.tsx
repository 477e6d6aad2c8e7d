import { clsx } from "clsx";
import {
  Calendar,
  CalendarRange,
  CircleDot,
  Hash,
  ListChecks,
  type LucideIcon,
  Paperclip,
  SlidersHorizontal,
  SquareChevronDown,
  TextAlignStart,
  ToggleLeft,
  Type,
} from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import type { Field, FieldOf, FieldType } from "../../../../shared/app/field.ts";
import { idAsWords } from "../../../../shared/app/ids.ts";
import { stageName } from "../../../../shared/app/stage.ts";
import { formNames } from "../../../../shared/app/stage-scope.ts";
import { labelField, removeField, retypeField, scriptMissingField } from "../../../../shared/change/gestures/fields.ts";
import { renameField } from "../../../../shared/change/rename.ts";
import { Select } from "../../../ui/select.tsx";
import { Switch } from "../../../ui/switch.tsx";
import { useDraft, useDraftActions } from "../../draft/draft-context.ts";
import { ConditionEditor } from "../conditions/condition-editor.tsx";
import { ruleSubjects } from "../conditions/subjects.ts";
import { ChangedId, IdInput, QUIET_BOX } from "../controls/name-input.tsx";
import { TextInput } from "../controls/text-input.tsx";
import { RemoveButton } from "../layout/block.tsx";
import { Setting, Spot } from "../layout/spot.tsx";
import { orNothing, useEdit, useFieldEdit } from "../use-edit.ts";
import { TypeSettings } from "./type-settings.tsx";

export const FIELD_LOOKS: Record<FieldType, { label: string; icon: LucideIcon }> = {
  text: { label: "Short text", icon: Type },
  textarea: { label: "Long text", icon: TextAlignStart },
  number: { label: "Number", icon: Hash },
  slider: { label: "Slider", icon: SlidersHorizontal },
  select: { label: "Dropdown", icon: SquareChevronDown },
  radio: { label: "One choice", icon: CircleDot },
  multiselect: { label: "Several choices", icon: ListChecks },
  boolean: { label: "Yes or no", icon: ToggleLeft },
  date: { label: "Date", icon: Calendar },
  daterange: { label: "Date range", icon: CalendarRange },
  file: { label: "File", icon: Paperclip },
};

export const FIELD_TYPES: FieldType[] = Object.keys(FIELD_LOOKS).filter(
  (type): type is FieldType => type in FIELD_LOOKS,
);

const TYPE_OPTIONS = FIELD_TYPES.map((value) => ({ value, label: FIELD_LOOKS[value].label }));

export function FieldSettings({ field }: { field: Field }): ReactNode {
  const fields = useDraft(({ content }) => content.input_schema);
  const saved = useDraft(({ base }) => base);
  const edit = useEdit();
  const change = useFieldEdit(field);
  const others = ruleSubjects(formNames(fields), fields).filter(({ path }) => path[0] !== field.id);
  const { current } = useDraftActions();
  function changeId(id: string): void {
    const script = scriptMissingField(current(), field.id, id);
    if (script) toast(`The code of ${stageName(script)} uses “${field.id}”. Change it to “${id}” there first.`);
    else edit((definition) => renameField(definition, field.uid, id));
  }
  const idInput = (
    <IdInput
      bare
      aria-label="Id"
      value={field.id}
      taken={fields.map(({ id }) => id)}
      onChange={changeId}
      className={clsx(QUIET_BOX, "-my-0.5 max-w-48 text-xs")}
    />
  );
  return (
    <>
      <Setting name="label" also={["id"]} label="Label" aside={idInput}>
        <TextInput
          value={field.label}
          placeholder={idAsWords(field.id)}
          onChange={(label) => edit(labelField(field.uid, label, saved))}
        />
      </Setting>
      <ChangedId part={field} />
      <Setting name="type" label="Type">
        <Select value={field.type} options={TYPE_OPTIONS} onChange={(type) => edit(retypeField(field.uid, type))} />
      </Setting>
      <TypeSettings field={field} />
      <Setting name="description" label="Help text">
        <TextInput value={field.description} onChange={(text) => change({ description: orNothing(text) })} />
      </Setting>
      {field.type === "boolean" ? (
        <TickSettings field={field} />
      ) : (
        <Spot name="required">
          <Switch
            label="Required"
            checked={field.required === true}
            onChange={(on) => change({ required: on || undefined })}
          />
        </Spot>
      )}
      {(others.length > 0 || field.show_if) && (
        <Spot name="show_if">
          <span className="font-semibold text-sm">Show only if</span>
          <ConditionEditor value={field.show_if} subjects={others} onChange={(show_if) => change({ show_if })} />
        </Spot>
      )}
      <RemoveButton name={field.id} onClick={() => edit(removeField(field.uid))} />
    </>
  );
}

function TickSettings({ field }: { field: FieldOf<"boolean"> }): ReactNode {
  const change = useFieldEdit(field);
  // An empty box answers "no", so `required` asks nothing of a person. It is offered only to a field that came with it.
  const [offersRequired] = useState(field.required === true);
  return (
    <Spot name="required" also={["must_be_ticked"]}>
      <div className="flex flex-col gap-3.5">
        <Switch
          label="Must be ticked"
          hint="No run starts until it is, as for agreeing to terms."
          checked={field.must_be_ticked === true}
          onChange={(on) => change(on ? { must_be_ticked: true, default: undefined } : { must_be_ticked: undefined })}
        />
        {(offersRequired || field.required) && !field.must_be_ticked && (
          <Switch
            label="API calls must answer it"
            hint="With yes or no. On the form, an empty box is a no."
            checked={field.required === true}
            onChange={(on) => change({ required: on || undefined })}
          />
        )}
      </div>
    </Spot>
  );
}
