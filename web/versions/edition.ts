import { skipToken, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { type App, useApp } from "../api/app.ts";
import { useTRPC } from "../api/trpc.ts";

/** One end of a comparison: a saved version, the editors' draft, or the live version of a fork's upstream App. */
export type Edition = number | "draft" | "upstream";

export interface Pair {
  from: Edition;
  to: Edition;
}

/** What the Versions tab shows. */
export type Shown = { kind: "pair"; pair: Pair } | { kind: "version"; version: number };

export function editionLabel(edition: Edition): string {
  if (edition === "draft") return "Draft";
  return edition === "upstream" ? "Upstream" : `v${edition}`;
}

/** What an address shows. With only `to`, that is the changes that it brought, and with nothing, the latest ones. */
export function shownAt(address: Partial<Pair> & { version?: number }, current: number): Shown {
  if (address.version !== undefined) return { kind: "version", version: address.version };
  const { to = current, from = typeof to === "number" ? to - 1 : current } = address;
  return from === 0 ? { kind: "version", version: 1 } : { kind: "pair", pair: { from, to } };
}

/** The pair with one end moved. Moving it on to the other end swaps the two. */
export function withEnd(pair: Pair, end: keyof Pair, edition: Edition): Pair {
  const other = end === "from" ? pair.to : pair.from;
  return other === edition ? { from: pair.to, to: pair.from } : { ...pair, [end]: edition };
}

/** The App that the open one was forked from. It fails for a viewer who may not see that App. */
export function useUpstream(): UseQueryResult<App, unknown> {
  const { forked_from } = useApp();
  return useQuery(useTRPC().apps.get.queryOptions(forked_from ? { id: forked_from.id, version: "live" } : skipToken));
}
