import { isNumber } from "lossless-json";
import { Ellipsis, Plus, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { z } from "zod";
import type { Stage } from "../../../../shared/app/stage.ts";
import {
  type ExactNumber,
  isJsonNumber,
  isRecord,
  type Json,
  type JsonObject,
  readNumber,
} from "../../../../shared/json.ts";
import { Button } from "../../../ui/button.tsx";
import { IconButton } from "../../../ui/icon-button.tsx";
import { Menu, type MenuItem } from "../../../ui/menu.tsx";
import { Select } from "../../../ui/select.tsx";
import { TemplateBox } from "../../code/template-box.tsx";
import { AddInput } from "../controls/add-input.tsx";
import { NameInput } from "../controls/name-input.tsx";
import { NumberInput } from "../controls/number-input.tsx";

/** What a value can be, and what it starts as. */
const VALUE_KINDS = [
  { label: "Text", blank: "" },
  { label: "Number", blank: 0 },
  { label: "Yes or no", blank: true },
  { label: "Named values", blank: {} },
  { label: "List", blank: [] },
] satisfies { label: string; blank: Json }[];

function isSameKind(a: Json, b: Json): boolean {
  if (isJsonNumber(a) || isJsonNumber(b)) return isJsonNumber(a) && isJsonNumber(b);
  return a !== null && typeof a === typeof b && Array.isArray(a) === Array.isArray(b);
}

export function kindName(value: Json): string {
  return VALUE_KINDS.find(({ blank }) => isSameKind(value, blank))?.label ?? "Empty";
}

export function entryOf(record: JsonObject, key: string): Json | undefined {
  return Object.hasOwn(record, key) ? record[key] : undefined;
}

/** An entry that is `undefined` is left out. One that stays keeps its place. */
export function withEntry(record: JsonObject, key: string, value: Json | undefined): JsonObject {
  if (value !== undefined) return { ...record, [key]: value };
  return Object.fromEntries(Object.entries(record).filter(([other]) => other !== key));
}

const YES_OR_NO = [
  { value: "true", label: "Yes" },
  { value: "false", label: "No" },
];

interface ValueProps<T extends Json = Json> {
  stage?: Stage;
  label: string;
  value: T;
  onChange: (value: Json) => void;
}

/** Any JSON value, without its syntax. Every text in it is a template. */
export function ValueEditor({ value, ...props }: ValueProps): ReactNode {
  const { stage, label, onChange } = props;
  if (isJsonNumber(value)) return <NumberBox label={label} value={value} onChange={onChange} />;
  if (typeof value === "boolean") {
    return (
      <Select
        aria-label={label}
        value={String(value)}
        options={YES_OR_NO}
        onChange={(next) => onChange(next === "true")}
      />
    );
  }
  if (typeof value === "string" || value === null) {
    return <TemplateBox stage={stage} label={label} value={value ?? ""} onChange={onChange} className="max-h-60" />;
  }
  return Array.isArray(value) ? <ListEditor {...props} value={value} /> : <RecordEditor {...props} value={value} />;
}

/** A long number, such as an id, keeps every digit that is typed. */
function NumberBox({ label, value, onChange }: Omit<ValueProps<number | ExactNumber>, "stage">): ReactNode {
  const read = (text: string): Json => (isNumber(text.trim()) ? readNumber(text.trim()) : Number(text));
  return (
    <NumberInput
      aria-label={label}
      value={Number(String(value))}
      digits={String(value)}
      schema={z.number()}
      onChange={(_rounded, typed) => onChange(read(typed))}
    />
  );
}

export function kindItems(value: Json, onChange: (value: Json) => void): MenuItem[] {
  return VALUE_KINDS.map(({ label, blank }) => {
    const checked = isSameKind(value, blank);
    return { label, checked, onSelect: () => onChange(checked ? value : blank) };
  });
}

function ListEditor({ stage, label, value, onChange }: ValueProps<Json[]>): ReactNode {
  return (
    <div className="flex flex-col gap-1.5">
      {value.map((element, index) => (
        <Entry
          key={index}
          stage={stage}
          label={`${label} ${index + 1}`}
          value={element}
          onChange={(next) => onChange(value.with(index, next))}
          onRemove={() => onChange(value.toSpliced(index, 1))}
          head={<span className="w-4 shrink-0 pt-1.75 text-muted text-sm">{index + 1}</span>}
        />
      ))}
      <Button size="sm" icon={Plus} className="self-start" onClick={() => onChange([...value, ""])}>
        Add to {label}
      </Button>
    </div>
  );
}

function RecordEditor({ stage, label, value, onChange }: ValueProps<JsonObject>): ReactNode {
  const [keys, entries] = [Object.keys(value), Object.entries(value)];
  return (
    <div className="flex flex-col gap-1.5">
      {entries.map(([key, held], index) => (
        <Entry
          key={index}
          stage={stage}
          label={key}
          value={held}
          onChange={(next) => onChange(withEntry(value, key, next))}
          onRemove={() => onChange(withEntry(value, key, undefined))}
          head={
            <NameInput
              aria-label={`Name of ${key}`}
              value={key}
              taken={keys}
              onChange={(name) => onChange(Object.fromEntries(entries.with(index, [name, held])))}
              className="w-1/3 shrink-0"
            />
          }
        />
      ))}
      <AddInput
        label={`Add a name to ${label}`}
        present={keys}
        onAdd={(added) => onChange(added.reduce((record, key) => withEntry(record, key, ""), value))}
      />
    </div>
  );
}

function Entry({ head, onRemove, ...props }: ValueProps & { head: ReactNode; onRemove: () => void }): ReactNode {
  const { label, value, onChange } = props;
  const isNested = Array.isArray(value) || isRecord(value);
  const remove = { label: "Remove", icon: Trash2, danger: true, onSelect: onRemove };
  return (
    <>
      <div className="flex items-start gap-1">
        {head}
        <div className="min-w-0 flex-1">
          {isNested ? <p className="px-2.5 pt-1.5 text-muted">{kindName(value)}</p> : <ValueEditor {...props} />}
        </div>
        <Menu
          trigger={<IconButton icon={Ellipsis} size="sm" label={`More about ${label}`} className="mt-1 -mr-1" />}
          items={[...kindItems(value, onChange), "separator", remove]}
        />
      </div>
      {isNested && (
        <div className="ml-1.5 border-line-strong border-l pl-2">
          <ValueEditor {...props} />
        </div>
      )}
    </>
  );
}
