import { getRouteApi, Link } from "@tanstack/react-router";
import { Play } from "lucide-react";
import type { ReactNode } from "react";
import { useApp } from "../../api/app.ts";
import { Button } from "../../ui/button.tsx";
import type { ListFilter } from "./list-filter.ts";
import { RunFilters } from "./run-filters.tsx";
import { RunList } from "./run-list.tsx";
import { VersionCharts } from "./version-charts.tsx";

const route = getRouteApi("/workspace/apps/$appId/runs");

export function AppRunsPage(): ReactNode {
  const { id: appId, version } = useApp();
  const filter = route.useSearch();
  const navigate = route.useNavigate();
  const setFilter = (search: ListFilter, replace = false): unknown => navigate({ search, replace });
  const toRun = (
    <Button asChild variant="primary" icon={Play}>
      <Link to="/apps/$appId/run" params={{ appId }}>
        Run it
      </Link>
    </Button>
  );
  return (
    <>
      <RunFilters filter={filter} latestVersion={version} onChange={setFilter} />
      <RunList appId={appId} filter={filter} onFilter={setFilter} action={toRun}>
        <VersionCharts filter={filter} onFilter={setFilter} />
      </RunList>
    </>
  );
}
