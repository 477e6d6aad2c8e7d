import { useNavigate, useSearch } from "@tanstack/react-router";
import { z } from "zod";
import { readFromTab, writeToTab } from "../../ui/tab-storage.ts";

interface TrialAddress {
  runId: string | undefined;
  /** In a test of one stage, the id that the stage had then. */
  tested: string | undefined;
  show(runId: string | undefined, tested?: string): Promise<void>;
}

const from = "/workspace/apps/$appId/design";

const keyOf = (runId: string): string => `stagecraft:tested:${runId}`;

/** A run does not record that it tests one stage, so the tab that showed it does, for the way back to it. */
export function testedIn(runId: string): string | undefined {
  return readFromTab(keyOf(runId), z.string());
}

export function useTrialAddress(): TrialAddress {
  const navigate = useNavigate({ from: "/apps/$appId/design" });
  return {
    runId: useSearch({ from, select: (search) => search.run }),
    tested: useSearch({ from, select: (search) => search.tested }),
    show(run, tested): Promise<void> {
      if (run && tested) writeToTab(keyOf(run), tested);
      return navigate({ search: (search) => ({ ...search, run, tested }) });
    },
  };
}
