import { getRouteApi, Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useAllApps } from "../../api/use-all-apps.ts";
import { Button } from "../../ui/button.tsx";
import { PageHeader } from "../../ui/page-header.tsx";
import type { ListFilter } from "./list-filter.ts";
import { RunFilters } from "./run-filters.tsx";
import { RunList } from "./run-list.tsx";

const route = getRouteApi("/workspace/runs");

export function RunsPage(): ReactNode {
  const filter = route.useSearch();
  const navigate = route.useNavigate();
  const setFilter = (search: ListFilter, replace = false): unknown => navigate({ search, replace });
  const archived = useAllApps(true).data?.map((app) => ({ ...app, name: `${app.name} (archived)` })) ?? [];
  const apps = [...(useAllApps(false).data ?? []), ...archived];
  const latestVersion = apps.find(({ id }) => id === filter.app)?.version;
  const toApps = (
    <Button asChild variant="primary">
      <Link to="/">Choose an App to run</Link>
    </Button>
  );
  return (
    <>
      <PageHeader title="Runs" />
      <RunFilters filter={filter} apps={apps} latestVersion={latestVersion} onChange={setFilter} />
      <RunList filter={filter} onFilter={setFilter} action={toApps} />
    </>
  );
}
