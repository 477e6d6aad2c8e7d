import { SlidersHorizontal, X } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "../../../ui/icon-button.tsx";
import { Popover } from "../../../ui/popover.tsx";
import { Switch } from "../../../ui/switch.tsx";
import { AddInput } from "../controls/add-input.tsx";
import { NameInput, useRowKeys } from "../controls/name-input.tsx";

interface PartOptionsProps {
  name: string;
  isRequired?: boolean;
  /** Without it, the part is always there. */
  onRequired?: (isRequired: boolean) => void;
  /** With none, the part is of a type that cannot list its values. */
  allowed: string[] | undefined;
  onAllowed: (values: string[]) => void;
  onReword: (value: string, to: string) => void;
}

/** What else there is to say about a column or a property. */
export function PartOptions({
  name,
  isRequired = true,
  onRequired,
  allowed,
  onAllowed,
  onReword,
}: PartOptionsProps): ReactNode {
  const label = `More about ${name}`;
  const keys = useRowKeys(allowed ?? []);
  const isSet = !isRequired || Boolean(allowed?.length);
  return (
    <Popover
      label={label}
      align="end"
      className="flex w-68 flex-col gap-3.5 p-3"
      trigger={
        <IconButton
          icon={SlidersHorizontal}
          size="sm"
          label={label}
          className={isSet ? "bg-accent-soft *:text-accent" : ""}
        />
      }
    >
      {onRequired && (
        <Switch
          label="Required"
          hint="It must be there for the data to count."
          checked={isRequired}
          onChange={onRequired}
        />
      )}
      {allowed && (
        <div className="flex flex-col gap-1.5">
          <span className="font-semibold text-sm">
            {allowed.length > 0 ? "Only these values" : "Any value is allowed"}
          </span>
          <div className="-m-1 flex max-h-56 flex-col gap-1.5 overflow-y-auto p-1 empty:hidden">
            {allowed.map((value, index) => (
              <div key={keys[index]} className="flex items-center gap-1">
                <NameInput
                  aria-label={`Allowed value ${index + 1}`}
                  value={value}
                  taken={allowed}
                  onChange={(to) => onReword(value, to)}
                />
                <IconButton
                  icon={X}
                  size="sm"
                  label={`Remove ${value}`}
                  onClick={() => onAllowed(allowed.toSpliced(index, 1))}
                  className="-mr-1"
                />
              </div>
            ))}
          </div>
          <AddInput
            label="Add an allowed value"
            present={allowed}
            onAdd={(added) => onAllowed([...allowed, ...added])}
          />
        </div>
      )}
    </Popover>
  );
}
