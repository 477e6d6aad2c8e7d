import { Check, MousePointerClick } from "lucide-react";
import { type ReactNode, useState } from "react";
import { portType } from "../../../../shared/app/port-types.ts";
import type { StageOf } from "../../../../shared/app/stage.ts";
import type { JsonObject } from "../../../../shared/json.ts";
import { asSchema, kindsOf, templateSchema } from "../../../../shared/kinds/tool/conversions/template-schema.ts";
import { useDraft } from "../../../editor/draft/draft-context.ts";
import { kindOfSchema, propertyList, SCHEMA_KINDS } from "../../../editor/panels/data-type/schema-parts.ts";
import { Hint } from "../../../editor/panels/layout/block.tsx";
import { Button } from "../../../ui/button.tsx";
import { Popover } from "../../../ui/popover.tsx";
import { useConversionPreview } from "./preview.tsx";

/** Something that a path can lead to. */
export interface Part {
  path: string[];
  schema: JsonObject;
}

/** Every part of a value, each followed by its own. A list's first element counts as one. */
function partsOf(schema: JsonObject, within: string[]): Part[] {
  const first: [string, JsonObject][] = kindsOf(schema).includes("array") ? [["0", asSchema(schema.items)]] : [];
  return [...first, ...propertyList(schema)].flatMap(([key, part]) => {
    const path = [...within, key];
    return [{ path, schema: part }, ...partsOf(part, path)];
  });
}

/** All that a stage's templates can name: its ports as they last were, or else as declared, and the form's answers. */
export function useParts(stage: StageOf<"tool">): Part[] {
  const definition = useDraft((state) => state.structure);
  const seen = new Map(Object.entries(useConversionPreview(stage).data?.shapes ?? {}));
  const fields = definition.input_schema;
  const ids = [...stage.artifact_inputs, ...fields.filter(({ type }) => type !== "file")].map(({ id }) => id);
  return [...new Set(ids)].flatMap((id) => {
    const declared = templateSchema(`{{${id}}}`, { stage, fields, typeOf: (port) => portType(definition, port) });
    const [path, schema] = [[id === stage.for_each?.over ? "item" : id], laidOver(declared, seen.get(id) ?? {})];
    return [{ path, schema }, ...partsOf(schema, path)];
  });
}

/** What is declared, with the examples that were seen. Where it declares no parts, those that were seen stand in. */
function laidOver(declared: JsonObject, seen: JsonObject): JsonObject {
  const seenParts = new Map(propertyList(seen));
  const parts = propertyList(declared).map(([key, part]) => [key, laidOver(part, seenParts.get(key) ?? {})]);
  return {
    ...seen,
    ...declared,
    ...(declared.properties !== undefined && parts.length > 0 && { properties: Object.fromEntries(parts) }),
    ...(declared.items !== undefined && { items: laidOver(asSchema(declared.items), asSchema(seen.items)) }),
  };
}

interface PathPickerProps {
  /** On its button. */
  label: string;
  parts: Part[];
  /** Why there are no parts. */
  ifNone: string;
  isPicked?: (part: Part) => boolean;
  /** It stays open, for more to be picked. */
  picksMany?: boolean;
  onPick: (part: Part) => void;
}

const MOST_SHOWN = 200;
const FEW = 10;

/** Put it above what it adds to, or it moves from under the pointer. */
export function PathPicker({ label, parts, ifNone, isPicked, picksMany, onPick }: PathPickerProps): ReactNode {
  const [isOpen, setIsOpen] = useState(false);
  const [sought, setSought] = useState("");
  const found = parts.filter(({ path }) => path.join(".").toLowerCase().includes(sought.trim().toLowerCase()));
  function open(next: boolean): void {
    setIsOpen(next);
    setSought("");
  }
  return (
    <Popover
      label={label}
      open={isOpen}
      onOpenChange={open}
      side="left"
      align="start"
      className="flex w-96 max-w-[90vw] flex-col gap-1 p-1"
      trigger={
        <Button size="sm" icon={MousePointerClick} className="self-start">
          {label}
        </Button>
      }
    >
      {parts.length > FEW && (
        <input
          aria-label="Find by name"
          placeholder="Find by name"
          value={sought}
          onChange={({ target }) => setSought(target.value)}
          className="control shrink-0"
        />
      )}
      <ul className="max-h-96 overflow-y-auto empty:hidden">
        {found.slice(0, MOST_SHOWN).map((part) => (
          <li key={JSON.stringify(part.path)}>
            <button
              type="button"
              aria-pressed={isPicked?.(part)}
              onClick={() => {
                onPick(part);
                if (!picksMany) open(false);
              }}
              className="flex h-7 w-full items-center gap-2 rounded-md px-2 text-left -outline-offset-2 hover:bg-fill"
            >
              {isPicked && <span className="w-3.5 shrink-0">{isPicked(part) && <Check size={14} />}</span>}
              <span title={part.path.join(".")} className="max-w-2/3 shrink-0 truncate font-mono text-xs">
                {part.path.join(".")}
              </span>{" "}
              <span className="min-w-0 flex-1 truncate text-right text-muted text-sm">{exampleOf(part.schema)}</span>
            </button>
          </li>
        ))}
      </ul>
      {(found.length === 0 || found.length > MOST_SHOWN) && (
        <div className="px-2 py-1.5">
          <Hint>
            {parts.length === 0
              ? ifNone
              : found.length === 0
                ? "Nothing has that name."
                : "Type a name to find the rest."}
          </Hint>
        </div>
      )}
    </Popover>
  );
}

function exampleOf(schema: JsonObject): string {
  const kind = kindOfSchema(schema);
  if (Array.isArray(schema.examples)) return String(schema.examples[0]);
  return kind && kind !== "any" ? SCHEMA_KINDS[kind] : "";
}
