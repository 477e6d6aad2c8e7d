import { ListFilter, X } from "lucide-react";
import { type ReactNode, type RefObject, useCallback, useEffect, useRef, useState } from "react";
import { tableMark } from "../../../shared/table/cell-value.ts";
import type { Table } from "../../../shared/table/table.ts";
import { Button } from "../../ui/button.tsx";
import { Checkbox } from "../../ui/checkbox.tsx";
import { LiveDateBox } from "../../ui/date-box.tsx";
import { IconButton } from "../../ui/icon-button.tsx";
import { Input } from "../../ui/input.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Loading } from "../../ui/loading.tsx";
import { Popover } from "../../ui/popover.tsx";
import { SearchInput } from "../../ui/search-input.tsx";
import { Select } from "../../ui/select.tsx";
import {
  type ColumnFilter,
  type ColumnProfile,
  patternOf,
  profileColumn,
  type Range,
  type RowFilter,
  readBound,
  withColumnFilter,
} from "./row-filter.ts";
import { useSteps } from "./use-steps.ts";

const MOST_CHOICES = 100;
/** Beside a range, a list helps only for the likes of a rating. */
const MOST_CHOICES_OF_RANGE = 12;
const EMPTY = "(empty)";
const POPOVER_CLASSES = "flex w-76 max-w-[94vw] flex-col gap-3 p-3";

export interface Filtering {
  table: Table;
  /** A column's cells as they are now, where they can be edited. */
  cellsOf?: (column: number) => string[];
  filter: RowFilter;
  onFilter: (filter: RowFilter) => void;
}

interface TableSearchProps extends Filtering {
  label: string;
  /** The table is what its page is about, so Ctrl+F comes here from anywhere. */
  isMain: boolean;
  className?: string;
}

export function TableSearch({ label, isMain, className, filter, onFilter }: TableSearchProps): ReactNode {
  return (
    <SearchInput
      ref={useFindKey(isMain)}
      label={label}
      aria-keyshortcuts="Control+F Meta+F"
      maxLength={500}
      value={filter.search}
      onChange={({ target }) => onFilter({ ...filter, search: target.value })}
      className={className}
    />
  );
}

export function FilterButton(filtering: Filtering): ReactNode {
  const [column, setColumn] = useState(0);
  const trigger = <IconButton icon={ListFilter} label="Filter by column" />;
  return (
    <Popover label="Column filter" align="start" trigger={trigger} className={POPOVER_CLASSES}>
      <Labelled label="Column">
        <Select
          value={column}
          options={filtering.table.columns.map((label, value) => ({ value, label }))}
          onChange={setColumn}
        />
      </Labelled>
      <ColumnFields key={column} {...filtering} column={column} />
    </Popover>
  );
}

/** Each filtered column in words. A click changes it. */
export function FilterChips(filtering: Filtering): ReactNode {
  const { table, filter, onFilter } = filtering;
  // Its chip stays while it is open, even when emptied on the way to another value.
  const [opened, setOpened] = useState<number>();
  return table.columns.map((name, column) => {
    const chosen = filter.columns.get(column);
    if (!chosen && opened !== column) return null;
    const trigger = (
      <button type="button" className="truncate py-0.5 pl-2">
        <span className="font-medium">{name}</span> {describeFilter(chosen ?? {})}
      </button>
    );
    return (
      <span key={name} className="flex min-w-0 max-w-72 items-center rounded-md bg-fill text-sm">
        <Popover
          label={`Filter on ${name}`}
          align="start"
          trigger={trigger}
          open={opened === column}
          onOpenChange={(isOpen) => setOpened(isOpen ? column : undefined)}
          className={POPOVER_CLASSES}
        >
          <ColumnFields {...filtering} column={column} />
        </Popover>
        <IconButton
          icon={X}
          size="sm"
          label={`Remove the filter on ${name}`}
          onClick={() => onFilter(withColumnFilter(filter, column, {}))}
        />
      </span>
    );
  });
}

function describeFilter({ contains = "", choices = [], range }: ColumnFilter): string {
  const [from, to] = range ? [range.from, range.to].map((end) => (faultOfEnd(end, range) ? "" : end.trim())) : [];
  return [
    contains.trim() && `contains “${contains.trim()}”`,
    from && to ? `${from} to ${to}` : (from && `from ${from}`) || (to && `up to ${to}`),
    choices.length > 0 && `is ${choices.map((choice) => choice || EMPTY).join(" or ")}`,
  ]
    .filter(Boolean)
    .join(", ");
}

function faultOfEnd(end: string, { reading }: Range): string | undefined {
  return reading.kind === "amount" && end.trim() && !readBound(end, reading) ? "Enter a number." : undefined;
}

function ColumnFields({ table, cellsOf, column, filter, onFilter }: Filtering & { column: number }): ReactNode {
  const [cells] = useState(() => cellsOf?.(column) ?? table.rows.map((row) => row[column] ?? ""));
  const { outcome: profile } = useSteps(useCallback(() => profileColumn(cells, tableMark(table)), [cells, table]));
  // The filter keeps only what narrows the rows, and a box must also hold a lone minus sign.
  const [typed, setTyped] = useState(filter.columns.get(column) ?? {});
  if (!profile) return <Loading />;

  function change(changes: ColumnFilter): void {
    setTyped({ ...typed, ...changes });
    onFilter(withColumnFilter(filter, column, { ...typed, ...changes }));
  }

  const { reading } = profile;
  const hasRange = reading.kind === "amount" || reading.kind === "date";
  return (
    <>
      {hasRange && <RangeFields range={typed.range ?? { reading, from: "", to: "" }} onChange={change} />}
      <Labelled label="Contains">
        <Input
          maxLength={500}
          value={typed.contains ?? ""}
          onChange={({ target }) => change({ contains: target.value })}
        />
      </Labelled>
      <Choices
        profile={profile}
        most={hasRange ? MOST_CHOICES_OF_RANGE : MOST_CHOICES}
        typed={typed}
        onChange={change}
      />
    </>
  );
}

function RangeFields({ range, onChange }: { range: Range; onChange: (changes: ColumnFilter) => void }): ReactNode {
  const isDate = range.reading.kind === "date";
  const labels = isDate ? { from: "From", to: "To" } : { from: "At least", to: "At most" };
  return (
    <div className="grid grid-cols-2 gap-2">
      {(["from", "to"] as const).map((end) => (
        <Labelled key={end} label={labels[end]} error={faultOfEnd(range[end], range)}>
          {isDate ? (
            <LiveDateBox value={range[end]} onChange={(day) => onChange({ range: { ...range, [end]: day } })} />
          ) : (
            <Input
              value={range[end]}
              onChange={({ target }) => onChange({ range: { ...range, [end]: target.value } })}
            />
          )}
        </Labelled>
      ))}
    </div>
  );
}

interface ChoicesProps {
  profile: ColumnProfile;
  most: number;
  typed: ColumnFilter;
  onChange: (changes: ColumnFilter) => void;
}

/** The column's values, where they are few enough to choose from, or once Contains has made them so. */
function Choices({
  profile: { counts },
  most,
  typed: { contains = "", choices = [] },
  onChange,
}: ChoicesProps): ReactNode {
  const pattern = patternOf(contains);
  const found: string[] = [];
  for (const value of counts.keys()) {
    if ((!pattern || pattern.test(value)) && found.push(value) > most) break;
  }
  const offered = found.length <= most ? found : counts.has("") && !pattern ? [""] : [];
  const values = [...new Set([...offered, ...choices])].sort(new Intl.Collator("en", { numeric: true }).compare);
  if (values.length === 0) return null;
  return (
    <fieldset className="min-w-0">
      <legend className="mb-1 font-medium">Is one of</legend>
      <div className="max-h-44 overflow-y-auto">
        {values.map((value) => (
          <Checkbox
            key={value}
            checked={choices.includes(value)}
            onChange={(isOn) => onChange({ choices: isOn ? [...choices, value] : choices.filter((c) => c !== value) })}
            className="h-7 w-full px-0.5"
            label={
              <>
                <span className="flex-1 truncate">{value.slice(0, 200) || EMPTY}</span>{" "}
                <span className="text-muted text-sm tabular-nums">{(counts.get(value) ?? 0).toLocaleString("en")}</span>
              </>
            }
          />
        ))}
      </div>
      {choices.length > 0 && (
        <Button size="sm" variant="ghost" onClick={() => onChange({ choices: [] })}>
          Untick all
        </Button>
      )}
    </fieldset>
  );
}

interface Searchable {
  box: HTMLInputElement;
  /** The section that shows its table. */
  region: Element;
  isMain: boolean;
}

const searchables = new Set<Searchable>();

function areaInView({ region }: Searchable): number {
  const { top, bottom, width } = region.getBoundingClientRect();
  return Math.max(0, Math.min(bottom, innerHeight) - Math.max(top, 0)) * width;
}

/** The innermost table that has the keyboard, or else the page's main one, unless the reader is at work elsewhere. */
function wanted(): Searchable | undefined {
  const focused = document.activeElement;
  const all = [...searchables].sort((a, b) => areaInView(a) - areaInView(b));
  const around = all.find(({ region }) => region.contains(focused));
  if (around) return around;
  const dialog = focused?.closest("[role=dialog]");
  if (dialog) return all.findLast(({ region }) => dialog.contains(region));
  if (focused?.closest("textarea, [contenteditable=true]")) return undefined;
  return all.findLast((each) => each.isMain && areaInView(each) > 0);
}

function onKeyDown(event: KeyboardEvent): void {
  const isFind = (event.ctrlKey || event.metaKey) && !event.altKey && !event.shiftKey && /^f$/i.test(event.key);
  const box = isFind && !event.defaultPrevented ? wanted()?.box : undefined;
  // A second press is left to the browser, for the rest of the page.
  if (!box || box === document.activeElement) return;
  event.preventDefault();
  box.focus();
  box.select();
}

/** A browser finds only the rows that are drawn, so Ctrl+F goes to the search box that is given this ref. */
export function useFindKey(isMain: boolean): RefObject<HTMLInputElement | null> {
  const ref = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const box = ref.current;
    const region = box?.closest("section");
    if (!box || !region) return undefined;
    const searchable = { box, region, isMain };
    searchables.add(searchable);
    addEventListener("keydown", onKeyDown);
    return () => {
      searchables.delete(searchable);
      if (searchables.size === 0) removeEventListener("keydown", onKeyDown);
    };
  }, [isMain]);
  return ref;
}
