import { useQuery } from "@tanstack/react-query";
import { Outlet, useRouter } from "@tanstack/react-router";
import { type ReactNode, useEffect, useState } from "react";
import { useStore } from "zustand";
import { ActorContext } from "../api/session.ts";
import { useTRPC } from "../api/trpc.ts";
import { pageHold } from "../ui/page-hold.ts";
import { claimTab } from "../ui/tab-storage.ts";
import { LostKeysBanner } from "./lost-keys-banner.tsx";
import { OfflineBanner } from "./offline-banner.tsx";
import { Rail } from "./rail.tsx";
import { TestsUnderWay } from "./tests-under-way.tsx";

/** The frame of every page behind the sign-in. */
export function Workspace(): ReactNode {
  const signedIn = useQuery(useTRPC().accounts.session.queryOptions()).data?.actor;
  const [last, setLast] = useState(signedIn);
  if (signedIn && signedIn !== last) setLast(signedIn);
  const actor = useStore(pageHold, (isHeld) => signedIn ?? (isHeld ? last : undefined));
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
          <Outlet />
        </main>
      </div>
    </ActorContext>
  );
}
