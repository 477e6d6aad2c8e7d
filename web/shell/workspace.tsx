import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { Link, Outlet, useParams, useRouter, useSearch } from "@tanstack/react-router";
import { ChevronRight, FlaskConical, KeyRound, Square, WifiOff } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { useStore } from "zustand";
import { RUN_NAMESPACE } from "../../shared/run/events.ts";
import { runReference } from "../../shared/run/run-title.ts";
import { ActorContext } from "../api/session.ts";
import { useSocket } from "../api/socket.ts";
import { type Outputs, useTRPC } from "../api/trpc.ts";
import { useLostKeys } from "../api/use-lost-keys.ts";
import { testedIn } from "../editor/trial/tested-stage.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { LastingDialogHost } from "../ui/lasting-dialog.tsx";
import { describeMoment } from "../ui/moment.tsx";
import { formatCount, joinFacts } from "../ui/quantities.ts";
import { Spinner } from "../ui/spinner.tsx";
import { claimTab } from "../ui/tab-storage.ts";
import { hasUnsentWork } from "../ui/unsent-work.ts";
import { Rail } from "./rail.tsx";

/** The frame of every page behind the sign-in. */
export function Workspace(): ReactNode {
  const signedIn = useQuery(useTRPC().accounts.session.queryOptions()).data?.actor;
  const [last, setLast] = useState(signedIn);
  if (signedIn && signedIn !== last) setLast(signedIn);
  const actor = useStore(hasUnsentWork, (isUnsent) => signedIn ?? (isUnsent ? last : undefined));
  const router = useRouter();

  useEffect(() => {
    // The session has ended: the route's guard sends the visitor to sign in, and back here afterwards.
    if (!actor) void router.invalidate();
  }, [actor, router]);

  if (!actor) return null;
  // Not in an effect: the pages below read the tab as they first render.
  claimTab(actor.id);
  return (
    <ActorContext key={actor.id} value={actor}>
      <div className="flex h-dvh max-md:flex-col-reverse">
        <a href="#page" className="floating fixed top-2 left-2 z-50 not-focus:-translate-y-20 px-3 py-2">
          Skip to the page
        </a>
        <Rail />
        <main id="page" className="flex min-h-0 min-w-0 flex-1 flex-col">
          <OfflineBanner />
          <LostKeysBanner />
          <TestsUnderWay />
          <LastingDialogHost>
            <Outlet />
          </LastingDialogHost>
        </main>
      </div>
    </ActorContext>
  );
}

function OfflineBanner(): ReactNode {
  const socket = useSocket(RUN_NAMESPACE);
  const [offline, setOffline] = useState(false);

  useEffect(() => {
    const onConnect = (): void => setOffline(false);
    // Not `disconnect`: a drop that the first attempt mends is not worth a word.
    const onFailedAttempt = (): void => setOffline(true);
    socket.on("connect", onConnect).on("connect_error", onFailedAttempt);
    return () => void socket.off("connect", onConnect).off("connect_error", onFailedAttempt);
  }, [socket]);

  if (!offline) return null;
  return (
    <p role="status" className="flex items-center justify-center gap-2 bg-warning-soft px-4 py-1.5 text-warning">
      <WifiOff size={14} />
      The server cannot be reached. This page will catch up when it is back.
    </p>
  );
}

function LostKeysBanner(): ReactNode {
  const keys = useLostKeys();
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const [isOpen, setOpen] = useState(false);
  const isShown = keys.length > 0;

  useEffect(() => {
    if (!isShown) return;
    // A key may be entered, or its use removed, on many pages, and none of them need know of this list.
    return queryClient.getMutationCache().subscribe((event) => {
      if (event.type === "updated" && event.action.type === "success")
        void queryClient.invalidateQueries(trpc.operations.lostKeys.queryFilter());
    });
  }, [isShown, queryClient, trpc]);

  if (!isShown) return null;
  return (
    <>
      <p role="status" className="bg-warning-soft px-4 py-1.5 text-center text-warning">
        <KeyRound size={14} className="mr-2 inline" />
        {formatCount(keys.length, "key was", "keys were")} not restored from the backup.{" "}
        <button type="button" className="font-medium underline" onClick={() => setOpen(true)}>
          See what to enter again
        </button>
      </p>
      {isOpen && (
        <Dialog
          title="Enter these again"
          description="The workspace was restored without its secret, so its keys could not be read. Nothing that needs one is sent until you enter it."
          onClose={() => setOpen(false)}
        >
          <ul className="divide-y rounded-lg border">
            {keys.map(({ name, path }, index) => (
              <li key={index}>
                <Link
                  to={path}
                  onClick={() => setOpen(false)}
                  className="wrap-anywhere flex items-center justify-between gap-2 px-3 py-2 hover:bg-subtle"
                >
                  {name}
                  <ChevronRight size={14} className="shrink-0 text-muted" />
                </Link>
              </li>
            ))}
          </ul>
        </Dialog>
      )}
    </>
  );
}

/** A test is listed a moment before its drawer opens, and a replaced one a moment after. Neither should flash by. */
const GRACE_MS = 800;

/** The reader's test runs that are going on out of sight, on whichever page they are. */
function TestsUnderWay(): ReactNode {
  const tests = useQuery(useTRPC().trials.underWay.queryOptions()).data ?? [];
  const inDrawer = useSearch({ strict: false, select: ({ run }) => run });
  const onPage = useParams({ strict: false, select: ({ runId }) => runId });
  const unseen = tests.filter(({ id }) => id !== inDrawer && id !== onPage);
  return (
    <div role="status" aria-label="Tests under way" className="max-h-32 shrink-0 overflow-y-auto empty:hidden">
      {unseen.map((test) => (
        <TestUnderWay key={test.id} test={test} />
      ))}
    </div>
  );
}

function TestUnderWay({ test }: { test: Outputs["trials"]["underWay"][number] }): ReactNode {
  const { id, app_id, app_name, waiting, dry_run, created_at } = test;
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const stop = useMutation(
    trpc.runs.cancel.mutationOptions({
      onSettled: () => queryClient.invalidateQueries(trpc.trials.underWay.pathFilter()),
    }),
  );
  const [isDue, setDue] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setDue(true), GRACE_MS);
    return () => clearTimeout(timer);
  }, []);
  if (!isDue) return null;
  return (
    <div className="flex items-center gap-2 border-b bg-info-soft px-4 py-1 text-info">
      {waiting ? <FlaskConical size={14} /> : <Spinner />}
      <p className="wrap-anywhere min-w-0 flex-1">
        Your test of <strong className="font-semibold">{app_name}</strong>{" "}
        {waiting ? "is waiting for an answer" : "is still running"}
        {!dry_run && ", and sends for real"}.
        <span className="ml-2 text-sm">{joinFacts(runReference(id), `started ${describeMoment(created_at)}`)}</span>
      </p>
      <Button asChild size="sm" className="text-ink">
        <Link to="/apps/$appId/design" params={{ appId: app_id }} search={{ run: id, tested: testedIn(id) }}>
          Show the test
        </Link>
      </Button>
      <Button size="sm" icon={Square} className="text-ink" busy={stop.isPending} onClick={() => stop.mutate({ id })}>
        Stop
      </Button>
    </div>
  );
}
