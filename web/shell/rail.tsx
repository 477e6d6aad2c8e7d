import { type QueryFilters, useMutation, useQueryClient } from "@tanstack/react-query";
import { Link, useLocation } from "@tanstack/react-router";
import { clsx } from "clsx";
import {
  Activity,
  Inbox,
  LayoutGrid,
  LogOut,
  type LucideIcon,
  MessageSquare,
  Monitor,
  Moon,
  Settings,
  Sun,
  Table2,
  Zap,
} from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { LISTS_NAMESPACE, type ListServerEvents } from "../../shared/run/events.ts";
import { useActor } from "../api/session.ts";
import { useSocket } from "../api/socket.ts";
import { useTRPC } from "../api/trpc.ts";
import { countAnswersNeeded, countUnread, useNotices, usePendingGates } from "../runs/inbox/use-inbox.ts";
import { Logo } from "../ui/logo.tsx";
import { Menu } from "../ui/menu.tsx";
import { Tooltip } from "../ui/tooltip.tsx";
import { applyTheme, storedTheme, type Theme } from "./theme.ts";

export function Rail(): ReactNode {
  useLiveLists();
  const waiting = countAnswersNeeded(usePendingGates().data) + countUnread(useNotices().data);
  return (
    <nav
      aria-label="Workspace"
      className="flex shrink-0 items-center gap-1.5 bg-subtle p-2 max-md:justify-around max-md:border-t md:w-13 md:flex-col md:border-r md:py-2.5"
    >
      <span className="mb-2 max-md:hidden">
        <Logo />
      </span>
      <RailLink to="/" under="/apps" icon={LayoutGrid} label="Apps" />
      <RailLink to="/chat" icon={MessageSquare} label="Chat" />
      <RailLink to="/inbox" icon={Inbox} label="Inbox" waiting={waiting} />
      <RailLink to="/runs" icon={Activity} label="Runs" />
      <RailLink to="/automations" icon={Zap} label="Automations" />
      <RailLink to="/tables" icon={Table2} label="Tables" />
      <span className="flex-1 max-md:hidden" />
      <RailLink to="/settings" icon={Settings} label="Settings" />
      <AccountMenu />
    </nav>
  );
}

interface RailLinkProps {
  to: "/" | "/chat" | "/inbox" | "/runs" | "/automations" | "/tables" | "/settings";
  /** The path under which its other pages lie. */
  under?: string;
  icon: LucideIcon;
  label: string;
  waiting?: number;
}

function RailLink({ to, under = to, icon: Icon, label, waiting = 0 }: RailLinkProps): ReactNode {
  const here = useLocation({ select: ({ pathname }) => pathname === to || pathname.startsWith(`${under}/`) });
  return (
    <Tooltip label={label} side="right">
      <Link
        to={to}
        aria-label={waiting > 0 ? `${label}, ${waiting} waiting` : label}
        className={clsx(
          "relative flex size-8.5 items-center justify-center rounded-lg hover:text-ink",
          here ? "bg-line text-ink" : "text-muted hover:bg-fill",
        )}
      >
        <Icon size={18} />
        {waiting > 0 && (
          <span className="absolute top-0 -right-0.5 min-w-3.5 rounded-full bg-human px-1 text-center font-semibold text-2xs text-on-ink">
            {waiting > 99 ? "99+" : waiting}
          </span>
        )}
      </Link>
    </Tooltip>
  );
}

const THEMES: { theme: Theme; label: string; icon: LucideIcon }[] = [
  { theme: "system", label: "Match this device", icon: Monitor },
  { theme: "light", label: "Light", icon: Sun },
  { theme: "dark", label: "Dark", icon: Moon },
];

function AccountMenu(): ReactNode {
  const actor = useActor();
  const [current, setCurrent] = useState(storedTheme);

  const signOut = useMutation(useTRPC().accounts.signOut.mutationOptions({ onSuccess: leave }));

  function choose(theme: Theme): void {
    applyTheme(theme);
    setCurrent(theme);
  }

  return (
    <Menu
      side="right"
      trigger={
        <button type="button" aria-label="Account and theme" className="rounded-lg p-1.25 hover:bg-fill">
          <span className="flex size-6 items-center justify-center rounded-full bg-line-strong font-semibold text-xs uppercase">
            {[...actor.name][0]}
          </span>
        </button>
      }
      heading={
        <>
          <p className="max-w-56 truncate font-semibold">{actor.name}</p>
          <p className="max-w-56 truncate text-muted text-sm">{actor.email}</p>
        </>
      }
      items={[
        "separator",
        ...THEMES.map(({ theme, ...look }) => ({ ...look, checked: theme === current, onSelect: () => choose(theme) })),
        "separator",
        { label: "Sign out", icon: LogOut, onSelect: () => signOut.mutate() },
      ]}
    />
  );
}

/** Leaves nothing of this person in the tab: no answers to forms, no cached replies, no socket. */
function leave(): void {
  sessionStorage.clear();
  location.assign("/sign-in");
}

/** Keeps the Inbox, every list of runs and what is live current, on the server's word. Called once, by the rail. */
function useLiveLists(): void {
  const socket = useSocket<ListServerEvents, object>(LISTS_NAMESPACE);
  const queryClient = useQueryClient();
  const trpc = useTRPC();

  useEffect(() => {
    function refresher(...filters: QueryFilters[]): () => void {
      const refresh = (): Promise<unknown> =>
        Promise.all(filters.map((filter) => queryClient.invalidateQueries(filter, { cancelRefetch: false })));
      let turn: Promise<unknown> = Promise.resolve();
      let isQueued = false;
      // One at a time, so that a stream of news cannot keep cancelling a slow list.
      return () => {
        if (isQueued) return;
        isQueued = true;
        turn = turn.then(async () => {
          // A request that is under way may have been answered before the change.
          if (filters.some((filter) => queryClient.isFetching(filter) > 0)) await refresh();
          isQueued = false;
          await refresh();
        });
      };
    }
    const runs = refresher(
      trpc.runs.list.pathFilter(),
      trpc.runs.latest.pathFilter(),
      trpc.runs.stats.pathFilter(),
      trpc.schedules.pathFilter(),
      trpc.trials.underWay.pathFilter(),
    );
    const gates = refresher(trpc.gates.pathFilter(), trpc.reviewers.pathFilter(), trpc.runs.get.pathFilter());
    const notices = refresher(trpc.notices.pathFilter());
    const live = refresher(
      ...[trpc.apps, trpc.live.get, trpc.schedules, trpc.triggers.list, trpc.triggers.get].map((path) =>
        path.pathFilter(),
      ),
    );
    const automations = refresher(trpc.automations.pathFilter());
    function all(): void {
      automations();
      notices();
      runs();
      gates();
    }

    socket.on("runs_changed", runs).on("gates_changed", gates).on("notices_changed", notices).on("connect", all);
    socket.on("live_changed", live).io.on("reconnect", live);
    const concerningAutomations = ["runs_changed", "notices_changed", "live_changed"] as const;
    for (const event of concerningAutomations) socket.on(event, automations);
    return () => {
      for (const event of concerningAutomations) socket.off(event, automations);
      socket.off("live_changed", live).io.off("reconnect", live);
      socket.off("runs_changed", runs).off("gates_changed", gates).off("notices_changed", notices).off("connect", all);
    };
  }, [socket, queryClient, trpc]);
}
