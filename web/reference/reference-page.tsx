import { useQuery } from "@tanstack/react-query";
import { getRouteApi, Link } from "@tanstack/react-router";
import { clsx } from "clsx";
import { FileJson, SearchX } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { ApiDocument } from "../../shared/api-document.ts";
import { Button } from "../ui/button.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { Loaded } from "../ui/loading.tsx";
import { Logo } from "../ui/logo.tsx";
import { PageHeader } from "../ui/page-header.tsx";
import { SearchInput } from "../ui/search-input.tsx";
import { Section } from "../ui/section.tsx";
import { TAB_CLASSES } from "../ui/tabs.tsx";
import { routesOf } from "./openapi.ts";
import { RouteRow } from "./route-row.tsx";
import { WithCode } from "./snippet.tsx";

const DOCUMENT = "/api/openapi.json";
const page = getRouteApi("/reference");

async function fetchDocument(): Promise<ApiDocument> {
  const response = await fetch(DOCUMENT);
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  return response.json();
}

/** It is outside the workspace, since whoever was handed a token may have no account. */
export function ReferencePage(): ReactNode {
  const document = useQuery({ queryKey: [DOCUMENT], queryFn: fetchDocument, staleTime: Infinity });
  const navigate = page.useNavigate();
  // The address lags a keystroke behind, and would move the caret.
  const [search, setSearch] = useState(page.useSearch().q ?? "");

  function find(text: string): void {
    setSearch(text);
    void navigate({ search: { q: text || undefined }, replace: true });
  }

  const heading = (
    <div className="flex items-center gap-2.5">
      <Link to="/" aria-label="Stagecraft">
        <Logo />
      </Link>
      <h1 className="font-semibold text-md">API reference</h1>
    </div>
  );
  return (
    <main className="flex h-dvh flex-col">
      <PageHeader title="API reference" heading={heading}>
        <SearchInput
          label="Search routes"
          value={search}
          onChange={({ target }) => find(target.value)}
          className="max-w-64"
        />
        <Button asChild>
          <a href={DOCUMENT}>
            <FileJson size={14} /> OpenAPI
          </a>
        </Button>
      </PageHeader>
      <Loaded query={document}>{(loaded) => <Topics document={loaded} search={search} />}</Loaded>
    </main>
  );
}

function Topics({ document, search }: { document: ApiDocument; search: string }): ReactNode {
  const { q, topic, route: opened } = page.useSearch();
  const navigate = page.useNavigate();
  const routes = routesOf(document, search);
  const topics = document.tags.map(({ name }) => name).filter((name) => routes.some((route) => route.topic === name));
  const shown = topics.filter((name) => name === topic || !topics.includes(topic ?? ""));
  return (
    <div className="flex min-h-0 flex-1 max-md:flex-col">
      <nav
        aria-label="Topics"
        className="flex shrink-0 gap-0.5 overflow-auto p-2.5 max-md:border-b md:w-52 md:flex-col md:border-r"
      >
        {[undefined, ...topics].map((name) => (
          <Link
            key={name ?? ""}
            to="/reference"
            search={{ q, topic: name }}
            activeOptions={{ explicitUndefined: true }}
            className={clsx(TAB_CLASSES, "hover:bg-subtle")}
          >
            {name ?? "All routes"}
          </Link>
        ))}
      </nav>
      <div key={topic} className="min-w-0 flex-1 overflow-y-auto">
        <div className="flex max-w-240 flex-col gap-8 px-4 py-7 md:px-10">
          <p className="text-muted">
            <WithCode text={document.info.description} />
          </p>
          {routes.length === 0 && <EmptyState icon={SearchX} title={`No route matches “${search}”`} />}
          {shown.map((name) => (
            <Section key={name} title={name}>
              <ul className="divide-y overflow-hidden rounded-xl border">
                {routes
                  .filter((route) => route.topic === name)
                  .map((route) => (
                    <RouteRow
                      key={route.name}
                      route={route}
                      named={document.components.schemas}
                      open={route.name === opened}
                      onToggle={() =>
                        navigate({
                          search: { q, topic, route: route.name === opened ? undefined : route.name },
                          replace: true,
                        })
                      }
                    />
                  ))}
              </ul>
            </Section>
          ))}
        </div>
      </div>
    </div>
  );
}
