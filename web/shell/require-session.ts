import { type ParsedLocation, redirect } from "@tanstack/react-router";
import type { Api } from "../api/create-api.tsx";

/** Sends a visitor who is not signed in to the page that lets them in. */
export async function requireSession({ queryClient, trpc }: Api, location: ParsedLocation): Promise<void> {
  const query = trpc.accounts.session.queryOptions();
  if (queryClient.getQueryData(query.queryKey)?.actor) return;
  const session = await queryClient.fetchQuery(query);
  if (session.needs_setup) throw redirect({ to: "/setup" });
  if (!session.actor) throw redirect({ to: "/sign-in", search: location.href === "/" ? {} : { next: location.href } });
}
