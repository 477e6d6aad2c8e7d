import { ChevronDown } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import type { ToolDescription } from "../../../../shared/app/capabilities.ts";
import { stringsIn } from "../../../../shared/app/fit.ts";
import { idAsWords } from "../../../../shared/app/ids.ts";
import type { Stage } from "../../../../shared/app/stage.ts";
import type { FieldOption } from "../../../../shared/fields/choice.ts";
import { type Json, type JsonObject, sameJson } from "../../../../shared/json.ts";
import { Button } from "../../../ui/button.tsx";
import { Menu, type MenuItem } from "../../../ui/menu.tsx";
import { kindOfSchema, propertyList } from "../data-type/schema-parts.ts";
import { Hint } from "../layout/block.tsx";
import { Spot } from "../layout/spot.tsx";
import { entryOf, kindItems, kindName, ValueEditor, withEntry } from "./value-editor.tsx";

interface ArgumentsProps {
  stage: Stage;
  /** The setting that holds them. */
  spot: string;
  parameters: Parameter[];
  values: JsonObject;
  onChange: (values: JsonObject) => void;
  /** More controls, above and below the editor of one key. */
  around?: { key: string; above: ReactNode; below: ReactNode };
}

export function Arguments({ spot, ...list }: ArgumentsProps): ReactNode {
  return (
    <Spot name={spot} className="gap-3.5 empty:hidden">
      <ArgumentList {...list} />
    </Spot>
  );
}

type ArgumentListProps = Omit<ArgumentsProps, "spot" | "stage"> & { stage?: Stage };

/** A value that nothing asks for is shown too, so that it can be left out. */
export function ArgumentList({ stage, parameters, values, onChange, around }: ArgumentListProps): ReactNode {
  const strays = Object.keys(values).filter((key) => !parameters.some((parameter) => parameter.key === key));
  return (
    <>
      {[...parameters, ...strays.map((key) => ({ key, label: key, blank: null }))].map((parameter) => (
        <Fragment key={parameter.key}>
          {around?.key === parameter.key && around.above}
          <Argument
            stage={stage}
            parameter={parameter}
            value={entryOf(values, parameter.key)}
            onChange={(value) => onChange(withEntry(values, parameter.key, value))}
          />
          {around?.key === parameter.key && around.below}
        </Fragment>
      ))}
    </>
  );
}

/** Something that a tool or a child App asks for. */
export interface Parameter {
  key: string;
  label: string;
  hint?: string;
  isRequired?: boolean;
  /** What its editor starts from. */
  blank: Json;
  /** Fixed values to pick from. A template may stand in for them. */
  choices?: FieldOption[];
}

export function parametersOf({ parameters }: ToolDescription): Parameter[] {
  return propertyList(parameters).map(([key, schema]) => {
    const kind = kindOfSchema(schema);
    return {
      key,
      label: idAsWords(key).replace(/\burl\b/i, "URL"),
      hint: typeof schema.description === "string" ? schema.description : undefined,
      isRequired: stringsIn(parameters.required).includes(key),
      // A file is given as a port, like {{chart}}.
      blank: kind === "object" && !stringsIn(schema.required).includes("base64") ? {} : kind === "array" ? [] : "",
      choices: stringsIn(schema.enum).map((value) => ({ label: value, value })),
    };
  });
}

interface ArgumentProps {
  stage: Stage | undefined;
  parameter: Parameter;
  value: Json | undefined;
  onChange: (value: Json | undefined) => void;
}

function Argument({ stage, parameter, value, onChange }: ArgumentProps): ReactNode {
  const { label, hint, isRequired, blank, choices = [] } = parameter;
  const shown = value ?? blank;
  const change = (next: Json): void => onChange(sameJson(next, blank) ? undefined : next);
  const fixed = choices.map((choice) => ({
    label: choice.label,
    checked: choice.value === value,
    onSelect: () => change(choice.value),
  }));
  const clear = { label: "Leave out", disabled: value === undefined, onSelect: () => onChange(undefined) };
  const items: MenuItem[] = [...(fixed.length > 0 ? fixed : kindItems(shown, change)), "separator", clear];
  return (
    <div className="flex min-w-0 flex-col gap-1.5">
      <div className="flex h-4.5 items-center justify-between gap-2">
        <span className="truncate font-semibold text-sm">
          {label}
          {isRequired && <span className="ml-1.5 font-normal text-muted">required</span>}
        </span>
        <Menu
          items={items}
          trigger={
            <Button variant="ghost" size="sm" className="-mr-1.5">
              {fixed.length > 0 ? "Choose" : kindName(shown)}
              <span className="sr-only"> for {label}</span>
              <ChevronDown size={12} />
            </Button>
          }
        />
      </div>
      <ValueEditor stage={stage} label={label} value={shown} onChange={change} />
      {hint && <Hint>{hint}</Hint>}
    </div>
  );
}
