import { useQuery } from "@tanstack/react-query";
import { useNavigate, useSearch } from "@tanstack/react-router";
import { createContext, use } from "react";
import type { FormInput } from "../../../shared/app/field.ts";
import type { Stage } from "../../../shared/app/stage.ts";
import type { Artifact } from "../../../shared/run/run.ts";
import { type Outputs, useTRPC } from "../../api/trpc.ts";
import { useDraftSession } from "../draft/draft-context.ts";
import { usePinsOf } from "./pins/use-pins.ts";
import { rememberTested } from "./tested-stage.ts";

/** What to run. Stages are named by uid, since the draft goes on changing. */
export type Trial =
  | { kind: "app" }
  | { kind: "stage"; uid: string; onStarted?: (runId: string) => void }
  | { kind: "retry"; runId: string; from: string };

/** What stands between a trial and its run. */
export type Obstacle =
  | { kind: "answers"; error: unknown }
  /** With no `stages`, every error of the draft counts. */
  | { kind: "problems"; stages?: string[] }
  | { kind: "pin"; uid: string; message: string }
  | { kind: "refused"; error: unknown };

export interface Trials {
  /** False makes the next run a dry run. It is not remembered, so nothing is sent by a forgotten switch. */
  forReal: boolean;
  setForReal(forReal: boolean): void;
  starting: Trial | undefined;
  held: { trial: Trial; obstacle: Obstacle } | undefined;
  hold(trial: Trial, obstacle: Obstacle): void;
  dismiss(): void;
  /** With no `input`, it takes the last answers. */
  start(trial: Trial, input?: FormInput): void;
}

export const TrialContext = createContext<Trials | null>(null);

export function useTrials(): Trials {
  const trials = use(TrialContext);
  if (!trials) throw new Error("Test runs are only for components inside a TrialProvider.");
  return trials;
}

interface TrialAddress {
  runId: string | undefined;
  /** In a test of one stage, the id that the stage had then. */
  tested: string | undefined;
  show(runId: string | undefined, tested?: string): Promise<void>;
}

const from = "/workspace/apps/$appId/design";

export function useTrialAddress(): TrialAddress {
  const navigate = useNavigate({ from: "/apps/$appId/design" });
  return {
    runId: useSearch({ from, select: (search) => search.run }),
    tested: useSearch({ from, select: (search) => search.tested }),
    show(run, tested): Promise<void> {
      if (run && tested) rememberTested(run, tested);
      return navigate({ search: (search) => ({ ...search, run, tested }) });
    },
  };
}

type LastResults = Outputs["trials"]["last"];

/** The answers of this person's last test run, and the last that each stage made for them. */
export function useLastResults(): LastResults | undefined {
  const { appId } = useDraftSession();
  return useQuery(useTRPC().trials.last.queryOptions({ app_id: appId })).data;
}

/** What a stage last made of one of its artifacts, or else its pin: a sample to infer columns or a schema from. */
export function useLastOutput(stage: Stage, artifactUid: string): Artifact | undefined {
  const made = useLastResults()?.outputs.filter(({ stage_uid }) => stage_uid === stage.uid) ?? [];
  const pins = usePinsOf(stage);
  return [...made, ...pins].find(({ def_uid }) => def_uid === artifactUid)?.artifact;
}

/** How many items of each `for_each` a trial takes. */
export const SAMPLE_ITEMS = 5;
