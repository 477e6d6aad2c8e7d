import { useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { type ReactNode, useState } from "react";
import { LONGEST_SEARCH, statusFilterSchema } from "../../../shared/run/run-filter.ts";
import { TRIGGERS, triggerSchema } from "../../../shared/run/trigger.ts";
import { useActor } from "../../api/session.ts";
import { useTRPC } from "../../api/trpc.ts";
import { Button } from "../../ui/button.tsx";
import { Checkbox } from "../../ui/checkbox.tsx";
import { LiveDateBox } from "../../ui/date-box.tsx";
import { SearchInput } from "../../ui/search-input.tsx";
import { Select, type SelectOption } from "../../ui/select.tsx";
import { RUN_STATUS_LOOKS } from "../run-status.tsx";
import { isNarrowed, type ListFilter, showsTests, THE_APP } from "./list-filter.ts";

const STATUSES = statusFilterSchema.options.map((value) => ({
  value,
  label: value === "waiting" ? "Waiting for a person" : RUN_STATUS_LOOKS[value].label,
}));
const TRIGGER_OPTIONS = triggerSchema.options.map((value) => ({ value, label: TRIGGERS[value].label }));
const ANY = "any";

interface RunFiltersProps {
  filter: ListFilter;
  /** The Apps to choose from, where the page is not an App's own. */
  apps?: { id: string; name: string }[];
  /** Of the App whose runs are listed, if they are of one App. */
  latestVersion?: number;
  /** `replace` leaves no step in the browser's history. */
  onChange: (filter: ListFilter, replace?: boolean) => void;
}

export function RunFilters({ filter, apps, latestVersion, onChange }: RunFiltersProps): ReactNode {
  const me = useActor().id;
  const others = useQuery(useTRPC().accounts.members.queryOptions()).data?.filter(({ id }) => id !== me) ?? [];
  const people = [
    { value: me, label: "You" },
    { value: THE_APP, label: "The App itself" },
    ...others.map(({ id, name }) => ({ value: id, label: name })),
  ];
  const versions = Array.from({ length: latestVersion ?? 0 }, (_, at) => ({ value: at + 1, label: `v${at + 1}` }));
  const set = (changes: ListFilter): void => onChange({ ...filter, ...changes });
  return (
    <search
      aria-label="Filters"
      className="flex shrink-0 items-center gap-2 has-[[role=alert]]:items-start border-b px-4 py-2 max-md:overflow-x-auto md:flex-wrap"
    >
      <Words label="Search your runs" value={filter.q} onChange={(q, replace) => onChange({ ...filter, q }, replace)} />
      {apps && (
        <Choice
          label="App"
          any="Any App"
          value={filter.app}
          options={apps.map(({ id, name }) => ({ value: id, label: name }))}
          onChange={(app) => set({ app, version: undefined })}
        />
      )}
      <Choice label="Status" value={filter.status} options={STATUSES} onChange={(status) => set({ status })} />
      {versions.length > 0 && (
        <Choice
          label="Version"
          value={filter.version}
          options={versions.toReversed()}
          onChange={(version) => set({ version })}
        />
      )}
      <Choice
        label="Person"
        any="Anyone"
        value={filter.person}
        options={people}
        onChange={(person) => set({ person })}
      />
      <Choice
        label="Trigger"
        value={filter.trigger}
        options={TRIGGER_OPTIONS}
        onChange={(trigger) => set({ trigger })}
      />
      {filter.automation && <Automation id={filter.automation} onChange={(automation) => set({ automation })} />}
      <Day label="From" value={filter.from} onChange={(from) => set({ from })} />
      <Day label="Until" value={filter.to} onChange={(to) => set({ to })} />
      {isNarrowed(filter) && (
        <Button variant="ghost" onClick={() => onChange({ tests: filter.tests })}>
          Clear
        </Button>
      )}
      <Checkbox
        label="Show test runs"
        className="ml-auto whitespace-nowrap"
        checked={showsTests(filter)}
        disabled={filter.trigger === "check"}
        onChange={(tests) => set({ tests: tests || undefined })}
      />
    </search>
  );
}

/** Shown only to someone who has come from a link to an automation's runs. */
function Automation({ id, onChange }: { id: string; onChange: (id: string | undefined) => void }): ReactNode {
  const data = useQuery(useTRPC().automations.list.queryOptions({ limit: 1000 })).data?.items ?? [];
  const app = data.find((each) => each.id === id)?.app_id;
  const options = data
    .filter(({ kind, app_id }) => app_id === app && kind !== "webhook")
    .map((each) => ({ value: each.id, label: each.name }));
  return <Choice label="Automation" value={id} options={options} onChange={onChange} />;
}

interface WordsProps {
  label: string;
  value: string | undefined;
  onChange: (value: string | undefined, replace: boolean) => void;
}

/** The address follows a moment after a key, so the box keeps what is typed until the address has caught up. */
export function Words({ label, value = "", onChange }: WordsProps): ReactNode {
  const [typed, setTyped] = useState<string>();
  if (typed === value) setTyped(undefined);
  return (
    <SearchInput
      label={label}
      className="w-48 shrink-0 md:max-w-72 md:grow"
      maxLength={LONGEST_SEARCH}
      value={typed ?? value}
      onBlur={() => setTyped(undefined)}
      onChange={({ target }) => {
        setTyped(target.value);
        // One search is one step back, however many keys it took.
        onChange(target.value || undefined, (typed ?? value) !== "");
      }}
    />
  );
}

interface ChoiceProps<T> {
  label: string;
  any?: string;
  value: T | undefined;
  options: SelectOption<T>[];
  onChange: (value: T | undefined) => void;
}

export function Choice<T extends string | number>({ label, any, value, options, onChange }: ChoiceProps<T>): ReactNode {
  return (
    <Select<T | typeof ANY>
      aria-label={label}
      className={clsx("w-32 shrink-0", value !== undefined && "font-medium [&>select]:border-ink")}
      value={value ?? ANY}
      placeholder={`Another ${label.toLowerCase()}`}
      options={[{ value: ANY, label: any ?? `Any ${label.toLowerCase()}` }, ...options]}
      onChange={(chosen) => onChange(options.find((option) => option.value === chosen)?.value)}
    />
  );
}

interface DayProps {
  label: string;
  value: string | undefined;
  onChange: (value: string | undefined) => void;
}

function Day({ label, value = "", onChange }: DayProps): ReactNode {
  return (
    <div className="relative shrink-0">
      <span aria-hidden className="pointer-events-none absolute top-0 left-2.5 flex h-8 items-center text-muted">
        {label}
      </span>
      <LiveDateBox
        aria-label={label}
        className={clsx("pl-12", value ? "border-ink" : "text-muted")}
        value={value}
        onChange={(day) => onChange(day || undefined)}
      />
    </div>
  );
}
