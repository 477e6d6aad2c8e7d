import { useMutation, useQuery } from "@tanstack/react-query";
import { getRouteApi, Link, useNavigate } from "@tanstack/react-router";
import { clsx } from "clsx";
import { Archive, GitFork, LayoutGrid, Play, Plus, SearchX, Sparkles, Users } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { z } from "zod";
import { useActor } from "../api/session.ts";
import { type Outputs, useTRPC, useTRPCClient } from "../api/trpc.ts";
import { useAllApps } from "../api/use-all-apps.ts";
import { useStartChat } from "../chat/use-start-chat.ts";
import { useForkNews } from "../forks/use-fork-news.ts";
import { rememberInput } from "../runs/start/remembered-input.ts";
import { AppIcon } from "../ui/app-icon.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { Input } from "../ui/input.tsx";
import { withModifier } from "../ui/kbd.tsx";
import { Labelled } from "../ui/labelled.tsx";
import { Loaded } from "../ui/loading.tsx";
import { PageHeader } from "../ui/page-header.tsx";
import { formatCount, joinFacts } from "../ui/quantities.ts";
import { SearchInput } from "../ui/search-input.tsx";
import { useTabState } from "../ui/tab-storage.ts";
import { TAB_CLASSES } from "../ui/tabs.tsx";
import { AppCard } from "./app-card.tsx";
import { ImportDialog } from "./import-dialog.tsx";
import { CARD_LINK, CardGrid, LibraryCard, type ListedApp, matches } from "./library-card.tsx";
import { useOpenApp } from "./use-open-app.ts";

const route = getRouteApi("/workspace/");
const ARCHIVE_RULE = "An App that you archive waits here for 30 days before it is deleted.";

export function LibraryPage(): ReactNode {
  const { show, q } = route.useSearch();
  const { id: me } = useActor();
  const [dialog, setDialog] = useState<"import" | "new" | null>(null);
  const apps = useAllApps(show === "archived");
  return (
    <>
      <LibraryHeader onImport={() => setDialog("import")} onNew={() => setDialog("new")} />
      <div className="flex min-h-0 flex-1 flex-col gap-7 overflow-y-auto p-4 md:px-14 md:py-7">
        {!show && !q && apps.data && <SampleBanner apps={apps.data.filter((app) => app.owner.id === me)} />}
        {show !== "archived" && <BuildBar />}
        <Loaded query={apps}>{(listed) => <AppGroups apps={listed} onNew={() => setDialog("new")} />}</Loaded>
      </div>
      {dialog === "import" && <ImportDialog onClose={() => setDialog(null)} />}
      {dialog === "new" && <NewAppDialog onClose={() => setDialog(null)} />}
    </>
  );
}

const TABS = [
  { show: undefined, label: "All" },
  { show: "mine", label: "Mine" },
  { show: "team", label: "Team" },
  { show: "archived", label: "Archived" },
] as const;

function LibraryHeader({ onImport, onNew }: { onImport: () => void; onNew: () => void }): ReactNode {
  const { q } = route.useSearch();
  return (
    <PageHeader
      title="Apps"
      tabs={TABS.map(({ show, label }) => (
        <Link
          key={label}
          to="/"
          search={{ show, q }}
          activeOptions={{ explicitUndefined: true }}
          className={TAB_CLASSES}
        >
          {label}
        </Link>
      ))}
    >
      <LibrarySearch />
      <Button onClick={onImport}>Import</Button>
      <Button variant="primary" icon={Plus} onClick={onNew}>
        New app
      </Button>
    </PageHeader>
  );
}

const SAMPLE_TEMPLATE = "clean-a-spreadsheet";

/** While no model is set up, the one thing that a newcomer can do at once. */
function SampleBanner({ apps }: { apps: ListedApp[] }): ReactNode {
  const client = useTRPCClient();
  const navigate = useNavigate();
  const isAdmin = useActor().role === "admin";
  const models = useQuery(useTRPC().models.status.queryOptions()).data;

  const runSample = useMutation({
    async mutationFn() {
      // A fork that has been edited may need a model by now, or take another form.
      const fork = apps.find((app) => app.template_id === SAMPLE_TEMPLATE && app.version === 1);
      const [app, input] = await Promise.all([
        fork ? client.apps.get.query({ id: fork.id }) : client.templates.fork.mutate({ id: SAMPLE_TEMPLATE }),
        client.templates.sample.mutate({ id: SAMPLE_TEMPLATE }),
      ]);
      rememberInput(app, input);
      return client.runs.start.mutate({ app_id: app.id, input });
    },
    onSuccess: (run) => navigate({ to: "/apps/$appId/run", params: { appId: run.app_id }, search: { run: run.id } }),
  });

  if (models?.configured !== false) return null;
  return (
    <section
      aria-label="Get started"
      className="flex flex-wrap items-center gap-x-3.5 gap-y-3 rounded-xl border border-line-strong p-3.5 shadow-card"
    >
      <span className="flex size-10 items-center justify-center rounded-lg bg-canvas">
        <AppIcon icon="🧹" />
      </span>
      <div className="min-w-0 flex-1 basis-56">
        <h2 className="font-semibold text-md">See an App at work, with nothing to set up</h2>
        <p className="text-muted">
          Clean a messy spreadsheet, review the rows and download the result. Apps with an agent need a model first.
        </p>
      </div>
      <div className="flex gap-2">
        {isAdmin && (
          <Button asChild>
            <Link to="/settings/$section" params={{ section: "models" }}>
              Add a model
            </Link>
          </Button>
        )}
        <Button variant="primary" icon={Play} busy={runSample.isPending} onClick={() => runSample.mutate()}>
          Run the sample
        </Button>
      </div>
    </section>
  );
}

const UNTITLED = "Untitled app";

function NewAppDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [name, setName] = useState("");
  const create = useMutation(
    useTRPC().apps.create.mutationOptions({ meta: { inline: true }, onSuccess: useOpenApp("design") }),
  );
  return (
    <Dialog
      title="New app"
      description="It starts as an empty canvas, and only you can see it."
      onClose={onClose}
      onSubmit={() => create.mutate({ definition: { name: name.trim() || UNTITLED } })}
      actions={
        <Button type="submit" variant="primary" busy={create.isPending}>
          Create app
        </Button>
      }
    >
      <Labelled label="Name">
        <Input value={name} maxLength={200} placeholder={UNTITLED} onChange={(event) => setName(event.target.value)} />
      </Labelled>
      <ErrorNotice error={create.error} />
    </Dialog>
  );
}

function AppGroups({ apps, onNew }: { apps: ListedApp[]; onNew: () => void }): ReactNode {
  const trpc = useTRPC();
  const { show, q = "" } = route.useSearch();
  const { id: me } = useActor();
  const latest = useQuery(trpc.runs.latest.queryOptions()).data;
  const templates = useQuery(trpc.templates.list.queryOptions());
  const newsOf = useForkNews();
  const lastRuns = new Map(latest?.map((run) => [run.app_id, run]));

  const found = apps.filter((app) => matches(app, q));
  const mine = found.filter((app) => app.owner.id === me);
  const groups: Record<NonNullable<typeof show> | "all", Record<string, ListedApp[]>> = {
    all: { "Your apps": mine, "From your team": found.filter((app) => app.owner.id !== me) },
    mine: { "Your apps": mine },
    team: { "Shared with the team": found.filter((app) => app.shared_with_team || app.owner.id !== me) },
    archived: { Archived: found },
  };
  const filled = Object.entries(groups[show ?? "all"]).filter(([, grouped]) => grouped.length > 0);
  const offered = show ? [] : (templates.data ?? []).filter((template) => matches(template, q));

  return (
    <>
      {filled.map(([title, grouped]) => (
        <CardGrid key={title} title={title} aside={show === "archived" && <p className="text-muted">{ARCHIVE_RULE}</p>}>
          {grouped.map((app) => (
            <AppCard key={app.id} app={app} lastRun={lastRuns.get(app.id)} news={newsOf(app.id)} />
          ))}
        </CardGrid>
      ))}
      {filled.length === 0 && (!q || offered.length === 0) && <NoApps onNew={onNew} />}
      {!show && (
        <Loaded query={templates}>{() => offered.length > 0 && <TemplateGallery templates={offered} />}</Loaded>
      )}
    </>
  );
}

function NoApps({ onNew }: { onNew: () => void }): ReactNode {
  const { show, q } = route.useSearch();
  if (q) {
    const clear = (
      <Button asChild>
        <Link to="/" search={{ show }}>
          Clear the search
        </Link>
      </Button>
    );
    return <EmptyState icon={SearchX} title={`Nothing matches “${q}”`} action={clear} />;
  }
  if (show === "archived") {
    return (
      <EmptyState icon={Archive} title="Nothing is archived">
        {ARCHIVE_RULE}
      </EmptyState>
    );
  }
  if (show === "team") {
    return (
      <EmptyState icon={Users} title="Nothing is shared with the team yet">
        Open an App’s Settings tab and let the team see it.
      </EmptyState>
    );
  }
  const start = (
    <Button icon={Plus} onClick={onNew}>
      Start from a blank canvas
    </Button>
  );
  return (
    <div className="rounded-xl border border-line-strong border-dashed">
      <EmptyState icon={LayoutGrid} title="You have no apps yet" action={start}>
        An App is work that you repeat: a form, some stages and a result. Fork a template, or draw your own.
      </EmptyState>
    </div>
  );
}

function LibrarySearch(): ReactNode {
  const { show, q = "" } = route.useSearch();
  const navigate = route.useNavigate();
  const box = useRef<HTMLInputElement>(null);
  // The address follows a moment behind the keys, and a box that waited for it would lose its caret.
  const [typed, setTyped] = useState<string | null>(null);

  useEffect(() => {
    function onKeyDown(event: KeyboardEvent): void {
      if (event.key !== "k" || !(event.metaKey || event.ctrlKey)) return;
      event.preventDefault();
      box.current?.select();
    }
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, []);

  return (
    <SearchInput
      ref={box}
      label="Search apps and tags"
      shortcut={withModifier("K")}
      className="w-24 max-w-65 grow sm:w-40"
      value={typed ?? q}
      onBlur={() => setTyped(null)}
      onChange={({ target: { value } }) => {
        setTyped(value);
        void navigate({ search: { show, q: value || undefined }, replace: true });
      }}
    />
  );
}

/** The search finds the rarer ones. */
const MOST_TAGS = 12;

export function TemplateGallery({ templates }: { templates: readonly ListedTemplate[] }): ReactNode {
  const { q, tag: asked } = route.useSearch();
  const tags = tagsByUse(templates);
  const chosen = tags.find((tag) => tag === asked);
  const filters = tags
    .filter((tag, rank) => rank < MOST_TAGS || tag === chosen)
    .map((tag) => (
      <Link
        key={tag}
        to="/"
        search={{ q, tag: tag === chosen ? undefined : tag }}
        resetScroll={false}
        aria-current={tag === chosen}
        className={clsx(
          "max-w-40 truncate rounded-full border px-2.5 py-0.75 font-medium text-sm",
          tag === chosen ? "border-transparent bg-ink text-on-ink" : "text-muted hover:bg-fill hover:text-ink",
        )}
      >
        {tag}
      </Link>
    ));
  const aside = tags.length > 0 && (
    <nav aria-label="Tags" className="flex flex-wrap gap-1.5">
      {filters}
    </nav>
  );
  return (
    <CardGrid title="Templates" aside={aside}>
      {templates
        .filter((template) => !chosen || tagsOf(template).includes(chosen))
        .map((template) => (
          <TemplateCard key={template.id} template={template} />
        ))}
    </CardGrid>
  );
}

function tagsOf({ tags }: ListedTemplate): string[] {
  return tags.map((tag) => tag.trim().toLowerCase()).filter(Boolean);
}

function tagsByUse(templates: readonly ListedTemplate[]): string[] {
  const uses = new Map<string, number>();
  for (const tag of templates.flatMap(tagsOf)) uses.set(tag, (uses.get(tag) ?? 0) + 1);
  return [...uses].sort(([a, ofA], [b, ofB]) => ofB - ofA || a.localeCompare(b)).map(([tag]) => tag);
}

type ListedTemplate = Outputs["templates"]["list"][number];

function TemplateCard({ template }: { template: ListedTemplate }): ReactNode {
  const { id, name, owner, forks } = template;
  const fork = useMutation(useTRPC().templates.fork.mutationOptions({ onSuccess: useOpenApp("run") }));
  return (
    <LibraryCard
      app={template}
      title={
        owner ? (
          <Link to="/apps/$appId/design" params={{ appId: id }} title={`By ${owner.name}`} className={CARD_LINK}>
            {name}
          </Link>
        ) : (
          name
        )
      }
      status={<Badge>{joinFacts(owner ? "Team" : "Built in", forks > 0 && formatCount(forks, "fork"))}</Badge>}
      action={
        <Button icon={GitFork} busy={fork.isPending} onClick={() => fork.mutate({ id })}>
          Fork
        </Button>
      }
    />
  );
}

const INVITATION = "Describe the work you repeat, and get an app for it";

/** The library's way into the builder. */
export function BuildBar(): ReactNode {
  const navigate = useNavigate();
  const [text = "", setText] = useTabState("stagecraft.build-bar", z.string());
  const start = useStartChat({ build: true }, (chatId) => {
    setText(undefined);
    return navigate({ to: "/chat/$chatId", params: { chatId } });
  });
  return (
    <form
      className="flex shrink-0 items-center gap-2 rounded-xl border border-line-strong bg-surface py-3 pr-3 pl-4 shadow-card focus-within:border-accent"
      onSubmit={(event) => {
        event.preventDefault();
        if (text.trim()) start.mutate(text);
        else void navigate({ to: "/chat", search: { build: true } });
      }}
    >
      <Sparkles size={18} className="text-accent" />
      <input
        aria-label={INVITATION}
        placeholder={INVITATION}
        value={text}
        onChange={(event) => setText(event.target.value)}
        className="min-w-0 flex-1 truncate text-md outline-none placeholder:text-muted"
      />
      <Button type="submit" busy={start.isPending}>
        Build in chat
      </Button>
    </form>
  );
}
