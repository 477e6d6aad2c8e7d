import { keepPreviousData, useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { useNavigate, useSearch } from "@tanstack/react-router";
import { SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { AUDIT_ACTIONS } from "../../../shared/team/audit.ts";
import { AUDIT_AREAS, type AuditArea } from "../../../shared/team/audit-areas.ts";
import { type Outputs, useTRPC } from "../../api/trpc.ts";
import { Button } from "../../ui/button.tsx";
import { LiveDateBox } from "../../ui/date-box.tsx";
import { EmptyState } from "../../ui/empty-state.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Loaded } from "../../ui/loading.tsx";
import { describeMoment, Moment } from "../../ui/moment.tsx";
import { joinFacts } from "../../ui/quantities.ts";
import { Section } from "../../ui/section.tsx";
import { Select, type SelectOption } from "../../ui/select.tsx";

const PAGE = 50;

export function AuditSettings(): ReactNode {
  const filter = useSearch({ from: "/workspace/settings/$section" });
  const navigate = useNavigate({ from: "/settings/$section" });
  const setFilter = (search: AuditFilter): void => void navigate({ search, replace: true });
  const { area, person, from, to } = filter;
  const log = useInfiniteQuery(
    useTRPC().team.auditLog.infiniteQueryOptions(
      { area, actor_id: person, since: midnight(from, 0), before: midnight(to, 1), limit: PAGE },
      { getNextPageParam: (page) => page.next_cursor, placeholderData: keepPreviousData },
    ),
  );
  return (
    <Section
      title="Audit log"
      description="Who signed in, and who changed what in members, Apps, automations, sharing and settings."
    >
      <AuditFilters filter={filter} onChange={setFilter} />
      <Loaded query={log}>
        {({ pages }) => {
          const entries = pages.flatMap((page) => page.items);
          return entries.length > 0 ? (
            <AuditTable entries={entries} />
          ) : (
            <div className="rounded-lg border">
              <EmptyState
                icon={SearchX}
                title="Nothing matches"
                action={<Button onClick={() => setFilter({})}>Show everything</Button>}
              />
            </div>
          );
        }}
      </Loaded>
      {log.hasNextPage && (
        <Button className="self-center" busy={log.isFetchingNextPage} onClick={() => log.fetchNextPage()}>
          Show older entries
        </Button>
      )}
    </Section>
  );
}

interface AuditFilter {
  area?: AuditArea;
  person?: string;
  from?: string;
  to?: string;
}

const AREA_NAMES: Record<AuditArea, string> = {
  sign_in: "Signing in",
  team: "Members",
  token: "API tokens",
  app: "Apps",
  table: "Tables",
  sharing: "Sharing",
  connect: "Connects",
  skill: "Skills",
  settings: "Settings",
};

const AREAS: SelectOption<AuditArea | "">[] = [
  { value: "", label: "Everything" },
  ...AUDIT_AREAS.map((value) => ({ value, label: AREA_NAMES[value] })),
];

interface AuditFiltersProps {
  filter: AuditFilter;
  onChange: (filter: AuditFilter) => void;
}

function AuditFilters({ filter, onChange }: AuditFiltersProps): ReactNode {
  const { data: people = [] } = useQuery(useTRPC().team.auditedPeople.queryOptions());
  const persons = [
    { value: "", label: "Everyone" },
    ...people.map(({ id, name, email, removed_at }) => ({
      value: id,
      label: joinFacts(name, email, removed_at && "removed"),
    })),
  ];
  const set = (key: keyof AuditFilter) => (value: string) => onChange({ ...filter, [key]: value || undefined });
  return (
    <div className="grid grid-cols-2 gap-3 lg:grid-cols-4">
      <Labelled label="About">
        <Select value={filter.area ?? ""} options={AREAS} onChange={set("area")} />
      </Labelled>
      <Labelled label="Person">
        <Select value={filter.person ?? ""} options={persons} onChange={set("person")} />
      </Labelled>
      <Labelled label="From">
        <LiveDateBox value={filter.from ?? ""} onChange={set("from")} />
      </Labelled>
      <Labelled label="To">
        <LiveDateBox value={filter.to ?? ""} onChange={set("to")} />
      </Labelled>
    </div>
  );
}

type Entry = Outputs["team"]["auditLog"]["items"][number];

function AuditTable({ entries }: { entries: Entry[] }): ReactNode {
  return (
    <div className="rounded-lg border">
      <table className="w-full table-fixed text-left">
        <thead className="text-muted text-sm max-sm:sr-only">
          <tr className="*:px-3.5 *:py-2 *:font-medium">
            <th className="w-40">When</th>
            <th className="w-1/4">Who</th>
            <th>What</th>
          </tr>
        </thead>
        <tbody>
          {entries.map((entry) => (
            <tr
              key={entry.id}
              className="wrap-anywhere border-t align-top max-sm:flex max-sm:flex-wrap max-sm:gap-x-2 max-sm:px-3.5 max-sm:py-2 max-sm:first:border-0 sm:*:px-3.5 sm:*:py-2"
            >
              <td className="text-muted">
                <Moment at={entry.at} />
              </td>
              <td title={entry.actor_id ?? undefined}>
                <p>
                  {(entry.actor_id?.startsWith("app_") ? "An App, by itself" : entry.actor_name) ?? (
                    <span className="text-muted">Command line</span>
                  )}
                </p>
                <p className="text-muted text-sm">{entry.actor_email}</p>
              </td>
              <td className="max-sm:w-full">
                <p className="font-medium">{AUDIT_ACTIONS[entry.action]}</p>
                <p className="text-muted text-sm">{factsOf(entry)}</p>
                {(isFirstSetting(entry) ? [] : Object.entries(entry.changes)).map(([key, { from, to }]) => (
                  <p key={key} className="text-sm">
                    <span className="text-muted">{key.replaceAll("_", " ")}: from</span> {inWords(from)}{" "}
                    <span className="text-muted">to</span> {inWords(to)}
                  </p>
                ))}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** The start of a day, or of one after it, in the viewer's time zone. */
function midnight(day: string | undefined, daysLater: number): string | undefined {
  if (!day) return undefined;
  const date = new Date(`${day}T00:00`);
  date.setDate(date.getDate() + daysLater);
  return date.toISOString();
}

/** What is newly made has no old values worth showing. */
function isFirstSetting({ changes }: Entry): boolean {
  const all = Object.values(changes);
  return all.length > 1 && all.every(({ from }) => from === null);
}

function factsOf(entry: Entry): string {
  const { app_id, app_name, detail, changes } = entry;
  const unchanged = Object.entries(detail).filter(([key]) => !Object.hasOwn(changes, key));
  const first = isFirstSetting(entry) ? Object.entries(changes).map(([key, { to }]) => [key, to] as const) : [];
  const facts = [...unchanged, ...first].map(([key, value]) =>
    key.endsWith("_at") && typeof value === "string"
      ? `${key.slice(0, -3)} ${describeMoment(value)}`
      : `${key.replaceAll("_", " ")}: ${inWords(value)}`,
  );
  return joinFacts(app_id && (app_name ?? "A private App"), ...facts);
}

function inWords(value: unknown): string {
  if (typeof value === "boolean") return value ? "yes" : "no";
  return (Array.isArray(value) ? value.join(", ") : String(value ?? "")) || "none";
}
