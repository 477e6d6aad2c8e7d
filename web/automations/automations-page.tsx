import { getRouteApi, Link } from "@tanstack/react-router";
import { clsx } from "clsx";
import { SearchX, Zap } from "lucide-react";
import { type ReactNode, useState } from "react";
import { AUTOMATION_KINDS } from "../../shared/team/automation.ts";
import { FAILURE_DAYS, type ListedAutomation, searchAutomations } from "../../shared/team/automation-list.ts";
import { Choice, Words } from "../runs/lists/run-filters.tsx";
import { Button } from "../ui/button.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { Loaded } from "../ui/loading.tsx";
import { PageHeader } from "../ui/page-header.tsx";
import { formatCost, formatCount, joinFacts } from "../ui/quantities.ts";
import { AutomationRow, COLUMNS, KINDS } from "./automation-row.tsx";
import { useAutomations } from "./use-automations.ts";

const route = getRouteApi("/workspace/automations");

const PAGE = 100;

const STATES = [
  { value: "attention", label: "Needs attention" },
  { value: "active", label: "On" },
  { value: "paused", label: "Paused" },
  { value: "problem", label: "Has a problem" },
  { value: "lacks_connect", label: "Lacks a connect" },
] as const;

const OWNERS = [
  { value: "app", label: "The App’s" },
  { value: "me", label: "Yours" },
] as const;

export function AutomationsPage(): ReactNode {
  const automations = useAutomations();
  const toApps = (
    <Button asChild variant="primary">
      <Link to="/">Choose an App</Link>
    </Button>
  );
  return (
    <>
      <PageHeader title="Automations" />
      <Loaded query={automations}>
        {(all) =>
          all.length > 0 ? (
            <Browser all={all} />
          ) : (
            <EmptyState icon={Zap} title="Nothing runs by itself yet" action={toApps}>
              Give an App a schedule, a trigger, a webhook or a public link. Yours show here, with those that belong to
              the Apps that you edit.
            </EmptyState>
          )
        }
      </Loaded>
    </>
  );
}

function Browser({ all }: { all: ListedAutomation[] }): ReactNode {
  const filter = route.useSearch();
  const navigate = route.useNavigate();
  const [most, setMost] = useState(PAGE);
  const set = (changes: typeof filter, replace = false): unknown =>
    navigate({ search: { ...filter, ...changes }, replace });
  const clear = (): unknown => navigate({ search: {} });
  const { q, app, kind, state, whose } = filter;
  const found = searchAutomations(all, { q, app_id: app, kind, state, belongs_to: whose });
  const apps = [...new Map(all.map(({ app_id, app_name }) => [app_id, app_name]))]
    .flatMap(([value, label]) => (label ? { value, label } : []))
    .sort((a, b) => a.label.localeCompare(b.label));
  const kinds = AUTOMATION_KINDS.map((value) => ({ value, label: KINDS[value].label }));
  const troubled = found.filter(({ needs_attention }) => needs_attention).length;
  return (
    <>
      <search
        aria-label="Filters"
        className="flex shrink-0 items-center gap-2 border-b px-4 py-2 max-md:overflow-x-auto md:flex-wrap"
      >
        <Words label="Search automations" value={q} onChange={(q, replace) => set({ q }, replace)} />
        <Choice label="State" value={state} options={[...STATES]} onChange={(state) => set({ state })} />
        <Choice label="App" any="Any App" value={app} options={apps} onChange={(app) => set({ app })} />
        <Choice label="Kind" value={kind} options={kinds} onChange={(kind) => set({ kind })} />
        <Choice label="Owner" value={whose} options={[...OWNERS]} onChange={(whose) => set({ whose })} />
        {[q, app, kind, state, whose].some(Boolean) && (
          <Button variant="ghost" onClick={clear}>
            Clear
          </Button>
        )}
        <p className="ml-auto whitespace-nowrap text-muted tabular-nums">
          {joinFacts(
            formatCount(found.length, "automation"),
            troubled > 0 && `${formatCount(troubled, "needs", "need")} attention`,
            `${formatCost(found.reduce((sum, { cost_usd }) => sum + cost_usd, 0))} this month`,
          )}
        </p>
      </search>
      {found.length === 0 ? (
        <EmptyState
          icon={SearchX}
          title={state === "attention" ? "Nothing here needs attention" : "No automation matches these filters"}
          action={<Button onClick={clear}>Show every automation</Button>}
        />
      ) : (
        <div className="relative flex min-h-0 flex-1 flex-col overflow-y-auto">
          <div
            aria-hidden
            className={clsx(
              "sticky top-0 z-10 h-8 shrink-0 items-center border-b bg-subtle px-4 font-medium text-muted text-sm max-xl:hidden xl:grid",
              COLUMNS,
            )}
          >
            <span>Automation</span>
            <span>Last run</span>
            <span>Next</span>
            <span className="text-right">Failed, {FAILURE_DAYS} days</span>
            <span className="text-right">Reviews</span>
            <span className="text-right">This month</span>
          </div>
          <ul aria-label="Automations">
            {found.slice(0, most).map((automation) => (
              <AutomationRow key={automation.id} automation={automation} />
            ))}
          </ul>
          {found.length > most && (
            <Button className="mx-auto my-4" onClick={() => setMost(most + PAGE)}>
              Show more
            </Button>
          )}
        </div>
      )}
    </>
  );
}
