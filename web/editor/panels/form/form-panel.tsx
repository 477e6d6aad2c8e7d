import {
  type Announcements,
  closestCorners,
  DndContext,
  KeyboardSensor,
  PointerSensor,
  type UniqueIdentifier,
  useSensor,
  useSensors,
} from "@dnd-kit/core";
import {
  SortableContext,
  sortableKeyboardCoordinates,
  useSortable,
  verticalListSortingStrategy,
} from "@dnd-kit/sortable";
import { clsx } from "clsx";
import {
  Braces,
  Calendar,
  CalendarRange,
  ChevronDown,
  CircleDot,
  Eye,
  GripVertical,
  Hash,
  ListChecks,
  type LucideIcon,
  Paperclip,
  Plus,
  SlidersHorizontal,
  SquareChevronDown,
  TextAlignStart,
  ToggleLeft,
  Type,
} from "lucide-react";
import { memo, type ReactNode, useState } from "react";
import { toast } from "sonner";
import { useShallow } from "zustand/shallow";
import {
  type Field,
  type FieldOf,
  type FieldType,
  type FieldValue,
  type FormInput,
  fieldName,
} from "../../../../shared/app/field.ts";
import { defaultInput } from "../../../../shared/app/form-input.ts";
import { idAsWords, newUid } from "../../../../shared/app/ids.ts";
import { stageName } from "../../../../shared/app/stage.ts";
import { formNames } from "../../../../shared/app/stage-scope.ts";
import {
  addField,
  labelField,
  moveField,
  removeField,
  retypeField,
  scriptMissingField,
} from "../../../../shared/change/gestures/fields.ts";
import { renameField } from "../../../../shared/change/rename.ts";
import { isMarkedRequired } from "../../../../shared/fields/boolean.ts";
import { localToday } from "../../../../shared/fields/date.ts";
import { sameJson } from "../../../../shared/json.ts";
import { AppForm } from "../../../form/form.tsx";
import { StageIcon } from "../../../kinds/stage-icon.tsx";
import { Badge, Chip } from "../../../ui/badge.tsx";
import { Button } from "../../../ui/button.tsx";
import { Menu } from "../../../ui/menu.tsx";
import { Select } from "../../../ui/select.tsx";
import { Switch } from "../../../ui/switch.tsx";
import { useDraft, useDraftActions } from "../../draft/draft-context.ts";
import { useEditorStore } from "../../editor-store.ts";
import { ConditionEditor } from "../conditions/condition-editor.tsx";
import { ruleSubjects } from "../conditions/subjects.ts";
import { ChangedId } from "../controls/changed-id.tsx";
import { IdInput, QUIET_BOX } from "../controls/name-input.tsx";
import { TextInput } from "../controls/text-input.tsx";
import { Block, Hint, PanelFrame, PanelTitle, RemoveButton } from "../layout/block.tsx";
import { Card } from "../layout/disclosure.tsx";
import { ProblemSign, Setting, Spot } from "../layout/spot.tsx";
import { SubjectContext } from "../subject.ts";
import { orNothing, useEdit, useFieldEdit } from "../use-edit.ts";
import { TypeSettings } from "./type-settings.tsx";

export function FormPanel(): ReactNode {
  const fields = useDraft(({ content }) => content.input_schema);
  const store = useEditorStore();
  const edit = useEdit();

  function add(type: FieldType): void {
    const uid = newUid();
    edit(addField(uid, type, FIELD_LOOKS[type].label));
    store.setState({ focus: { field: uid, key: "label" } });
  }

  const header = (
    <div className="flex items-center justify-between">
      <PanelTitle icon={<StageIcon kind="form" />}>Form</PanelTitle>
      <Menu
        trigger={<Button icon={Plus}>Add a field</Button>}
        items={FIELD_TYPES.map((type) => ({ ...FIELD_LOOKS[type], onSelect: () => add(type) }))}
      />
    </div>
  );
  return (
    <PanelFrame header={header} footer={fields.length > 0 && <FormPreview fields={fields} />}>
      {fields.length > 0 ? (
        <FieldList fields={fields} />
      ) : (
        <Block>
          <Hint>
            The form is what people fill in to run this App. Add a field for whatever changes from run to run, such as a
            company's name or a spreadsheet.
          </Hint>
        </Block>
      )}
    </PanelFrame>
  );
}

const BY_KEYBOARD = { coordinateGetter: sortableKeyboardCoordinates, scrollBehavior: "auto" } as const;

function FieldList({ fields }: { fields: Field[] }): ReactNode {
  const edit = useEdit();
  const sensors = useSensors(useSensor(PointerSensor), useSensor(KeyboardSensor, BY_KEYBOARD));
  return (
    <DndContext
      sensors={sensors}
      collisionDetection={closestCorners}
      accessibility={{ announcements: announcementsFor(fields) }}
      onDragEnd={({ active, over }) => over && edit(moveField(String(active.id), String(over.id)))}
    >
      <SortableContext items={fields.map(({ uid }) => uid)} strategy={verticalListSortingStrategy}>
        <ul aria-label="Fields" className="flex flex-col gap-1.5 px-4 pt-3.5">
          {fields.map((field) => (
            <FieldCard key={field.uid} field={field} />
          ))}
        </ul>
      </SortableContext>
    </DndContext>
  );
}

/** The library's own would read out uids. */
function announcementsFor(fields: Field[]): Announcements {
  const placeOf = (id: UniqueIdentifier): number => fields.findIndex(({ uid }) => uid === id) + 1;
  const nameOf = (id: UniqueIdentifier): string => fieldName(fields[placeOf(id) - 1] ?? { id: "the field" });
  return {
    onDragStart: ({ active }) => `Picked up ${nameOf(active.id)}.`,
    onDragOver: ({ over }) => (over ? `Place ${placeOf(over.id)} of ${fields.length}.` : undefined),
    onDragEnd: ({ active }) => `Dropped ${nameOf(active.id)}.`,
    onDragCancel: ({ active }) => `${nameOf(active.id)} stays where it was.`,
  };
}

const SPOTS = ["label", "id", "required", "options", "min", "default", "format", "columns", "schema", "show_if"];

const FieldCard = memo(function FieldCard({ field }: { field: Field }): ReactNode {
  const { uid } = field;
  const problems = useDraft(useShallow((state) => state.problems.filter(({ place }) => place.field === uid)));
  const { attributes, listeners, setNodeRef, setActivatorNodeRef, transform, transition, isDragging } = useSortable({
    id: uid,
  });
  const { icon: Icon, label: typeName } = FIELD_LOOKS[field.type];
  const summary = (
    <span className="flex items-center gap-2">
      <Icon size={14} role="img" aria-label={typeName} className="text-muted" />
      <span className="truncate font-semibold">{fieldName(field)}</span>
      <Chip className="shrink-[4] truncate">{field.id}</Chip>
      <span className="ml-auto flex items-center gap-1.5">
        {field.show_if && <Eye size={13} role="img" aria-label="Shown only sometimes" className="text-muted" />}
        {isMarkedRequired(field) && <Badge>required</Badge>}
        <ProblemSign problems={problems} />
      </span>
    </span>
  );
  const handle = (
    <button
      ref={setActivatorNodeRef}
      type="button"
      aria-label={`Move ${fieldName(field)}`}
      {...attributes}
      {...listeners}
      className="flex size-6 touch-none items-center justify-center rounded-md text-muted hover:bg-fill cursor-grab!"
    >
      <GripVertical size={14} />
    </button>
  );
  return (
    <li
      ref={setNodeRef}
      style={{ transform: transform ? `translateY(${transform.y}px)` : undefined, transition }}
      className={clsx(isDragging && "z-10 rounded-md shadow-float")}
    >
      <SubjectContext value={{ uid, problems }}>
        <Card label={`Field ${field.id}`} spots={SPOTS} summary={summary} action={handle}>
          <FieldSettings field={field} />
        </Card>
      </SubjectContext>
    </li>
  );
});

/** The form as a runner will see it. Its answers try out the conditions, and are not kept. */
function FormPreview({ fields }: { fields: Field[] }): ReactNode {
  // By uid, so that an answer outlasts a rename. A field that was not answered goes on showing its default.
  const [answers, setAnswers] = useState<ReadonlyMap<string, FieldValue | undefined>>(new Map());
  const defaults = new Map(Object.entries(defaultInput(fields, localToday())));
  const shown = ({ uid, id }: Field): FieldValue | undefined =>
    answers.has(uid) ? answers.get(uid) : defaults.get(id);
  const entries = fields.flatMap((field) => {
    const value = shown(field);
    return value === undefined ? [] : [[field.id, value] as const];
  });

  function answer(input: FormInput): void {
    const given = new Map(Object.entries(input));
    const changed = fields.filter((field) => !sameJson(given.get(field.id), shown(field)));
    setAnswers(new Map([...answers, ...changed.map(({ uid, id }) => [uid, given.get(id)] as const)]));
  }

  return (
    <details open aria-label="Preview" className="group shrink-0 border-t bg-subtle">
      <summary className="flex h-10 list-none items-center justify-between px-4 font-semibold text-sm -outline-offset-2 [&::-webkit-details-marker]:hidden">
        Preview
        <ChevronDown size={14} className="not-group-open:rotate-180" />
      </summary>
      <div className="relative max-h-[28dvh] overflow-y-auto px-4 pt-1 pb-4">
        <AppForm fields={fields} value={Object.fromEntries(entries)} onChange={answer} />
      </div>
    </details>
  );
}

const FIELD_LOOKS: Record<FieldType, { label: string; icon: LucideIcon }> = {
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
  json: { label: "Structured data (JSON)", icon: Braces },
  file: { label: "File", icon: Paperclip },
};

const FIELD_TYPES: FieldType[] = Object.keys(FIELD_LOOKS).filter((type): type is FieldType => type in FIELD_LOOKS);

const TYPE_OPTIONS = FIELD_TYPES.map((value) => ({ value, label: FIELD_LOOKS[value].label }));

function FieldSettings({ field }: { field: Field }): ReactNode {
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
