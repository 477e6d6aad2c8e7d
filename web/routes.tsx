import {
  createRootRouteWithContext,
  createRoute,
  lazyRouteComponent,
  type ParsedLocation,
  redirect,
  retainSearchParams,
} from "@tanstack/react-router";
import type { Api } from "./api/create-api.tsx";
import { AppFrame } from "./shell/app-frame.tsx";
import { PageNotFound } from "./shell/page-error.tsx";
import { SEARCHES } from "./shell/searches.ts";
import { Workspace } from "./shell/workspace.tsx";

const root = createRootRouteWithContext<Api>()();

const entrances = [
  createRoute({
    getParentRoute: () => root,
    path: "/sign-in",
    validateSearch: SEARCHES.signIn,
    component: lazyRouteComponent(() => import("./accounts/sign-in-page.tsx"), "SignInPage"),
  }),
  createRoute({
    getParentRoute: () => root,
    path: "/setup",
    validateSearch: SEARCHES.oneTimeLink,
    component: lazyRouteComponent(() => import("./accounts/setup-page.tsx"), "SetupPage"),
  }),
  createRoute({
    getParentRoute: () => root,
    path: "/join",
    validateSearch: SEARCHES.oneTimeLink,
    component: lazyRouteComponent(() => import("./accounts/join-page.tsx"), "JoinPage"),
  }),
  createRoute({
    getParentRoute: () => root,
    path: "/set-password",
    validateSearch: SEARCHES.oneTimeLink,
    component: lazyRouteComponent(() => import("./accounts/set-password-page.tsx"), "SetPasswordPage"),
  }),
] as const;

const visitorPages = [
  createRoute({
    getParentRoute: () => root,
    path: "/p/$token",
    component: lazyRouteComponent(() => import("./visitor/public-form-page.tsx"), "PublicFormPage"),
  }),
  createRoute({
    getParentRoute: () => root,
    path: "/p/$token/$visitId",
    component: lazyRouteComponent(() => import("./visitor/visit-page.tsx"), "VisitPage"),
  }),
  createRoute({
    getParentRoute: () => root,
    path: "/s/$shareId",
    component: lazyRouteComponent(() => import("./visitor/shared-page.tsx"), "SharedPage"),
  }),
] as const;

const reference = createRoute({
  getParentRoute: () => root,
  path: "/reference",
  validateSearch: SEARCHES.reference,
  component: lazyRouteComponent(() => import("./reference/reference-page.tsx"), "ReferencePage"),
});

const workspace = createRoute({
  getParentRoute: () => root,
  id: "workspace",
  beforeLoad: ({ context, location }) => requireSession(context, location),
  component: Workspace,
});

const app = createRoute({
  getParentRoute: () => workspace,
  path: "/apps/$appId",
  validateSearch: SEARCHES.app,
  search: { middlewares: [retainSearchParams(["chat"])] },
  component: AppFrame,
});

const appTabs = [
  createRoute({
    getParentRoute: () => app,
    path: "/",
    beforeLoad: ({ params }) => redirect({ to: "/apps/$appId/run", params, throw: true }),
  }),
  createRoute({
    getParentRoute: () => app,
    path: "/run",
    validateSearch: SEARCHES.runTab,
    component: lazyRouteComponent(() => import("./runs/start/run-tab.tsx"), "RunTab"),
  }),
  createRoute({
    getParentRoute: () => app,
    path: "/design",
    validateSearch: SEARCHES.design,
    component: lazyRouteComponent(() => import("./editor/editor-page.tsx"), "EditorPage"),
  }),
  createRoute({
    getParentRoute: () => app,
    path: "/runs",
    validateSearch: SEARCHES.runList,
    component: lazyRouteComponent(() => import("./runs/lists/app-runs-page.tsx"), "AppRunsPage"),
  }),
  createRoute({
    getParentRoute: () => app,
    path: "/runs/compare",
    validateSearch: SEARCHES.compareRuns,
    component: lazyRouteComponent(() => import("./runs/compare/compare-page.tsx"), "ComparePage"),
  }),
  createRoute({
    getParentRoute: () => app,
    path: "/runs/$runId",
    validateSearch: SEARCHES.run,
    component: lazyRouteComponent(() => import("./runs/run-page.tsx"), "RunPage"),
  }),
  createRoute({
    getParentRoute: () => app,
    path: "/versions",
    validateSearch: SEARCHES.versions,
    component: lazyRouteComponent(() => import("./versions/versions-page.tsx"), "VersionsPage"),
  }),
  createRoute({
    getParentRoute: () => app,
    path: "/schedules",
    validateSearch: SEARCHES.schedules,
    component: lazyRouteComponent(() => import("./schedules/schedules-tab.tsx"), "SchedulesTab"),
  }),
  createRoute({
    getParentRoute: () => app,
    path: "/triggers",
    component: lazyRouteComponent(() => import("./triggers/triggers-tab.tsx"), "TriggersTab"),
  }),
  createRoute({
    getParentRoute: () => app,
    path: "/triggers/$triggerId",
    validateSearch: SEARCHES.trigger,
    component: lazyRouteComponent(() => import("./triggers/triggers-tab.tsx"), "TriggersTab"),
  }),
  createRoute({
    getParentRoute: () => app,
    path: "/checks",
    validateSearch: SEARCHES.checks,
    component: lazyRouteComponent(() => import("./checks/checks-page.tsx"), "ChecksPage"),
  }),
  createRoute({
    getParentRoute: () => app,
    path: "/settings",
    validateSearch: SEARCHES.appSettings,
    component: lazyRouteComponent(() => import("./library/app-settings/app-settings-page.tsx"), "AppSettingsPage"),
  }),
  createRoute({
    getParentRoute: () => app,
    path: "/forks",
    validateSearch: SEARCHES.forks,
    component: lazyRouteComponent(() => import("./forks/forks-page.tsx"), "ForksPage"),
  }),
] as const;

const inbox = createRoute({
  getParentRoute: () => workspace,
  path: "/inbox",
  component: lazyRouteComponent(() => import("./runs/inbox/inbox-page.tsx"), "InboxPage"),
});

const gate = createRoute({
  getParentRoute: () => inbox,
  path: "/$runId/$gateId",
  component: lazyRouteComponent(() => import("./runs/inbox/gate-page.tsx"), "GatePage"),
});

const pages = [
  createRoute({
    getParentRoute: () => workspace,
    path: "/",
    validateSearch: SEARCHES.library,
    component: lazyRouteComponent(() => import("./library/library-page.tsx"), "LibraryPage"),
  }),
  createRoute({
    getParentRoute: () => workspace,
    path: "/chat",
    validateSearch: SEARCHES.newChat,
    component: lazyRouteComponent(() => import("./chat/chat-page.tsx"), "ChatPage"),
  }),
  createRoute({
    getParentRoute: () => workspace,
    path: "/chat/$chatId",
    component: lazyRouteComponent(() => import("./chat/chat-page.tsx"), "ChatPage"),
  }),
  createRoute({
    getParentRoute: () => workspace,
    path: "/runs",
    validateSearch: SEARCHES.allRuns,
    component: lazyRouteComponent(() => import("./runs/lists/runs-page.tsx"), "RunsPage"),
  }),
  createRoute({
    getParentRoute: () => workspace,
    path: "/runs/$runId",
    component: lazyRouteComponent(() => import("./runs/run-redirect.tsx"), "RunRedirect"),
  }),
  createRoute({
    getParentRoute: () => workspace,
    path: "/automations",
    validateSearch: SEARCHES.automations,
    component: lazyRouteComponent(() => import("./automations/automations-page.tsx"), "AutomationsPage"),
  }),
  createRoute({
    getParentRoute: () => workspace,
    path: "/schedules",
    validateSearch: SEARCHES.schedules,
    // It stays for one schedule, since that opens here even when its App no longer does.
    beforeLoad({ search }): void {
      if (!search.schedule) throw redirect({ to: "/automations", search: { kind: "schedule" }, replace: true });
    },
    component: lazyRouteComponent(() => import("./schedules/all-schedules-page.tsx"), "AllSchedulesPage"),
  }),
  createRoute({
    getParentRoute: () => workspace,
    path: "/tables",
    validateSearch: SEARCHES.tables,
    component: lazyRouteComponent(() => import("./tables/tables-page.tsx"), "TablesPage"),
  }),
  createRoute({
    getParentRoute: () => workspace,
    path: "/tables/$tableId",
    validateSearch: SEARCHES.table,
    component: lazyRouteComponent(() => import("./tables/table-page.tsx"), "TablePage"),
  }),
  createRoute({
    getParentRoute: () => workspace,
    path: "/settings",
    beforeLoad: () => redirect({ to: "/settings/$section", params: { section: "account" }, throw: true }),
  }),
  createRoute({
    getParentRoute: () => workspace,
    path: "/settings/$section",
    validateSearch: SEARCHES.settings,
    component: lazyRouteComponent(() => import("./settings/settings-page.tsx"), "SettingsPage"),
  }),
  createRoute({
    getParentRoute: () => workspace,
    path: "/connects/callback",
    component: lazyRouteComponent(() => import("./connects/callback-page.tsx"), "CallbackPage"),
  }),
  createRoute({ getParentRoute: () => workspace, path: "$", component: PageNotFound }),
] as const;

export const routeTree = root.addChildren([
  ...entrances,
  ...visitorPages,
  reference,
  workspace.addChildren([...pages, inbox.addChildren([gate]), app.addChildren(appTabs)]),
]);

/** Sends a visitor who is not signed in to the page that lets them in. */
async function requireSession({ queryClient, trpc }: Api, location: ParsedLocation): Promise<void> {
  const query = trpc.accounts.session.queryOptions();
  if (queryClient.getQueryData(query.queryKey)?.actor) return;
  const session = await queryClient.fetchQuery(query);
  if (session.needs_setup) throw redirect({ to: "/setup" });
  if (!session.actor) throw redirect({ to: "/sign-in", search: location.href === "/" ? {} : { next: location.href } });
}
