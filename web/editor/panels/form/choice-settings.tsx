import { X } from "lucide-react";
import type { ReactNode } from "react";
import { toast } from "sonner";
import type { FieldOf } from "../../../../shared/app/field.ts";
import { stageName } from "../../../../shared/app/stage.ts";
import { labelOption, replaceOption, scriptWithOption } from "../../../../shared/change/gestures/options.ts";
import type { FieldOption } from "../../../../shared/fields/choice.ts";
import { Checkbox } from "../../../ui/checkbox.tsx";
import { IconButton } from "../../../ui/icon-button.tsx";
import { useDraftActions } from "../../draft/draft-context.ts";
import { AddInput } from "../controls/add-input.tsx";
import { NameInput, useRowKeys } from "../controls/name-input.tsx";
import { orNothing } from "../controls/or-nothing.ts";
import { Spot } from "../layout/spot.tsx";
import { useFieldEdit } from "./use-field-edit.ts";

export function ChoiceSettings({ field }: { field: FieldOf<"select" | "multiselect"> }): ReactNode {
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
