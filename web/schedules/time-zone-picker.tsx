import { Command } from "cmdk";
import { Check, ChevronDown, Search } from "lucide-react";
import { type ReactNode, useId, useState } from "react";
import { currentZoneName, formerZoneName, timeZones, zoneInWords } from "../../shared/schedules/time-zones.ts";
import { useLabelled } from "../ui/labelled.tsx";
import { Popover } from "../ui/popover.tsx";
import { foldText } from "../ui/search-input.tsx";

interface TimeZonePickerProps {
  value: string;
  onChange: (zone: string) => void;
}

/** A plain list finds only what starts with the typed letters, and nobody looks for a city by its continent. */
export function TimeZonePicker({ value, onChange }: TimeZonePickerProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const labelled = useLabelled();
  const id = useId();
  const trigger = (
    <button
      type="button"
      {...labelled}
      aria-describedby={id}
      className="control flex items-center gap-2 pr-2 text-left"
    >
      <span id={id} className="flex-1 truncate">
        {zoneInWords(value)}
      </span>
      <ChevronDown size={14} className="text-muted" />
    </button>
  );
  return (
    <Popover
      trigger={trigger}
      label="Zones"
      align="start"
      open={isOpen}
      onOpenChange={setOpen}
      className="w-(--radix-popover-trigger-width)"
    >
      <ZoneList
        value={currentZoneName(value)}
        onChange={(zone) => {
          if (zone !== currentZoneName(value)) onChange(zone);
          setOpen(false);
        }}
      />
    </Popover>
  );
}

function ZoneList({ value, onChange }: TimeZonePickerProps): ReactNode {
  const [search, setSearch] = useState("");
  const [zones] = useState(() =>
    [value, ...timeZones(value).filter((zone) => zone !== value)].map((zone) => ({ zone, clock: clockOf(zone) })),
  );
  const words = foldText(search).split(/[\s/_]+/);
  const found = zones.filter(({ zone, clock }) => {
    const names = foldText(`${zone} ${formerZoneName(zone) ?? ""} ${clock}`);
    return words.every((word) => names.includes(word));
  });
  return (
    <Command label="Search for a city" loop vimBindings={false} shouldFilter={false}>
      <div className="flex items-center gap-2 border-b px-3">
        <Search size={14} className="text-muted" />
        <Command.Input
          placeholder="Search for a city"
          value={search}
          onValueChange={setSearch}
          className="h-9 min-w-0 flex-1 outline-none placeholder:text-muted"
        />
      </div>
      <Command.List className="max-h-64 scroll-py-1 overflow-y-auto p-1">
        <Command.Empty className="px-2 py-6 text-center text-muted">
          No zone has that name. Try a large city nearby.
        </Command.Empty>
        {found.map(({ zone, clock }) => (
          <Command.Item
            key={zone}
            value={zone}
            onSelect={() => onChange(zone)}
            className="flex h-7.5 cursor-default items-center gap-2 rounded-md px-2 aria-selected:bg-fill"
          >
            <span className="shrink-0">{zoneInWords(zone)}</span>
            {zone === value && <Check size={14} role="img" aria-label="Chosen" />}
            <span className="ml-auto truncate text-muted text-sm">{clock}</span>
          </Command.Item>
        ))}
      </Command.List>
    </Command>
  );
}

/** "India Standard Time". */
function clockOf(timeZone: string): string {
  const parts = new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longGeneric" }).formatToParts();
  return parts.find(({ type }) => type === "timeZoneName")?.value ?? "";
}
