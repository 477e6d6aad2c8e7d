import { skipToken, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { useSearch } from "@tanstack/react-router";
import type { Example } from "../../shared/app/example.ts";
import type { CheckedEdition } from "../../shared/checks/check-run.ts";
import { useApp } from "../api/app.ts";
import { type Outputs, useTRPC } from "../api/trpc.ts";
import { editionLabel } from "../versions/edition.ts";

const WHILE_RUNNING_MS = 700;

type Latest = Outputs["checks"]["latest"]["latest"];

/** A column of the grid: an edition, and this person's latest check of it. */
export interface Side {
  edition: CheckedEdition;
  label: string;
  run: Latest | undefined;
  error: unknown;
}

export interface Sides {
  from: Side | undefined;
  to: Side;
  /** `from`, if there is one, and then `to`. */
  all: Side[];
}

/** With nothing in the address, a draft that differs is compared with the current version. */
export function useSides(draftDiffers: boolean): Sides {
  const { version } = useApp();
  const address = useSearch({ from: "/workspace/apps/$appId/checks" });
  const { to = draftDiffers ? "draft" : version, from = to === "draft" ? version : "none" } = address;
  const compared = from === "none" || from === to ? undefined : from;
  const [before, after] = [useLatest(compared), useLatest(to)];
  const sideOf = (edition: CheckedEdition, { data, error }: typeof after): Side => ({
    edition,
    label: editionLabel(edition),
    run: data,
    error,
  });
  const sides = { from: compared === undefined ? undefined : sideOf(compared, before), to: sideOf(to, after) };
  return { ...sides, all: sides.from ? [sides.from, sides.to] : [sides.to] };
}

function useLatest(version: CheckedEdition | undefined): UseQueryResult<Latest, unknown> {
  const { id } = useApp();
  return useQuery(
    useTRPC().checks.latest.queryOptions(version === undefined ? skipToken : { id, version }, {
      gcTime: 0,
      select: ({ latest }) => latest,
      refetchInterval: ({ state }) => state.data?.latest?.status === "running" && WHILE_RUNNING_MS,
    }),
  );
}

/** An example of the definition or, with `saved`, one that was kept from a run. */
export interface ListedExample extends Example {
  saved?: Outputs["examples"]["saved"][number];
}
