import { useQueryClient } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import type { Outputs } from "../api/trpc.ts";

export type Comparison = Outputs["forks"]["compare"];
export type Proposal = Outputs["proposals"]["send"];

/** What the page shows, as its address says it: one direction of a fork's changes, or a proposal. */
export interface Shown {
  show?: "updates" | "changes";
  proposal?: string;
}

/** For an address that names nothing: whatever waits for the viewer. */
export function firstToShow(isFork: boolean, proposals: readonly Proposal[]): Shown {
  const waiting = proposals.find(({ status, can }) => status === "open" && can.decide);
  if (waiting) return { proposal: waiting.id };
  return isFork ? { show: "updates" } : { proposal: proposals[0]?.id };
}

/**
 * Sends a request that moves changes between two Apps, then shows its outcome. The page is read again even after a
 * refusal, which mostly means that one of the two has moved on.
 */
export function useExchange(): <T>(request: Promise<T>, show: (reply: T) => Shown) => Promise<T> {
  const queryClient = useQueryClient();
  const navigate = useNavigate({ from: "/apps/$appId/forks" });
  return async (request, show) => {
    try {
      const reply = await request;
      await navigate({ search: show(reply) });
      return reply;
    } finally {
      await queryClient.invalidateQueries();
    }
  };
}
