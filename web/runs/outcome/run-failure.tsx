import { Link } from "@tanstack/react-router";
import { CircleAlert, PlugZap, RotateCcw } from "lucide-react";
import type { ReactNode } from "react";
import { frameOf } from "../../../shared/app/frames.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { lineageOf } from "../../../shared/app/port-types.ts";
import { type Stage, stageName } from "../../../shared/app/stage.ts";
import { childAppOf, kindOf, modelCallOf } from "../../../shared/kinds/registry.ts";
import { refusedKeyIn } from "../../../shared/run/refused-key.ts";
import type { RunError, RunErrorCode } from "../../../shared/run/run-error.ts";
import { type BudgetCause, budgetCauseOf } from "../../../shared/run/run-error.ts";
import { type StageView, stageView } from "../../../shared/run/run-view.ts";
import { useApp } from "../../api/app.ts";
import { useActor } from "../../api/session.ts";
import { DebugButton } from "../../chat/chat-buttons.tsx";
import { ConnectNotices, lacksConnects } from "../../connects/connect-notices.tsx";
import { RefusedKeyNotice } from "../../connects/refused-key-notice.tsx";
import { useReadiness } from "../../connects/use-connects.ts";
import { Button } from "../../ui/button.tsx";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { Notice } from "../../ui/notice.tsx";
import { ChildRunLink } from "../inspector/trace-line-row.tsx";
import { partsOf } from "../iterations.ts";
import type { LiveRun } from "../live-run.ts";

interface Failure {
  /** Follows the stage's name. */
  title: string;
  settings?: { section: string; label: string; forMembers?: true };
  /** For someone who cannot open `settings`, where that is not the only remedy. */
  askAdmin?: string;
  /** A change to the stage may mend it. */
  design?: boolean;
  /** The one that is at fault, where that is known. */
  setting?: { key: string; label: string };
  /** Other answers to the form may. */
  answers?: boolean;
  /** The limits of the App's public link may. */
  link?: boolean;
}

const BUDGET_FAILURES: Record<BudgetCause, Failure> = {
  workspace: { title: "ran out of budget", settings: { section: "budgets", label: "Open Budgets" }, design: true },
  stage: { title: "ran out of budget", design: true },
  link: { title: "reached the public link’s limit", link: true },
  price: {
    title: "needs a price for its model",
    settings: { section: "models", label: "Enter the price" },
    design: true,
  },
  fee: { title: "needs a fee for a service", settings: { section: "skills", label: "Enter the fee" }, design: true },
};

/** The stage's input, its limits or its choice of model may be at fault, as well as the provider. */
const MODEL_FAILURE: Failure = {
  title: "had a problem with its model",
  settings: { section: "models", label: "Check the model" },
  askAdmin: "If the problem is with the provider, ask an admin.",
  design: true,
};

const FAILURES: Record<Exclude<RunErrorCode, "connect_unauthorized">, Failure> = {
  model_not_configured: { title: "needs a model", settings: { section: "models", label: "Set up a model" } },
  model_error: MODEL_FAILURE,
  budget_exceeded: BUDGET_FAILURES.workspace,
  sandbox_unavailable: {
    title: "cannot run on this server",
    settings: { section: "sandbox", label: "Check the sandbox" },
  },
  required_input_missing: { title: "cannot fill in another App’s form", design: true },
  skill_not_installed: {
    title: "needs a skill that is not installed",
    settings: { section: "skills", label: "Open Skills", forMembers: true },
    design: true,
  },
  variable_missing: {
    title: "needs a variable",
    settings: { section: "variables", label: "Open Variables", forMembers: true },
  },
  stage_timeout: { title: "ran out of time", design: true },
  step_limit: { title: "took too many steps", design: true },
  agent_gave_up: { title: "gave up", design: true, answers: true },
  artifact_format_mismatch: { title: "met data of the wrong shape", design: true, answers: true },
  condition_error: { title: "has a condition or a template that could not be worked out", design: true },
  round_limit: {
    title: "reached its limit of rounds",
    design: true,
    setting: { key: "max_rounds", label: "Change the limit" },
  },
  bad_time: {
    title: "cannot tell how long to wait",
    design: true,
    answers: true,
    setting: { key: "until", label: "Change the time" },
  },
  tool_error: { title: "had a tool fail", design: true },
  rate_limited: { title: "reached a service’s rate limit" },
  script_error: { title: "has a script that failed", design: true },
  sandbox_oom: { title: "ran out of memory", design: true },
  gate_rejected: { title: "was stopped by a person" },
  gate_timeout: { title: "got no answer in time" },
  needs_person: { title: "needed a person", design: true },
  child_run_failed: { title: "ran an App that failed", design: true },
  worker_crashed: { title: "kept stopping the server", design: true },
  internal_error: { title: "met a fault in Stagecraft" },
};

interface RunFailureProps {
  run: LiveRun;
  error: RunError;
  onRetry: (stageId: string | null) => void;
  /** Given where the editor is already open. Elsewhere a link leads to it. */
  onEdit?: (stage: Stage, setting?: string) => void;
}

/** What went wrong, and the buttons that mend it. */
export function RunFailure({ run, error, onRetry, onEdit }: RunFailureProps): ReactNode {
  const app = useApp();
  const isAdmin = useActor().role === "admin";
  if (error.code === "connect_unauthorized") return <ConnectFailure run={run} error={error} onRetry={onRetry} />;
  const stage = graphOf(run.definition).byId.get(error.stage_id ?? "");
  const cause = budgetCauseOf(error);
  const failure = cause ? BUDGET_FAILURES[cause] : FAILURES[error.code];
  const { title, settings, askAdmin, design, setting, answers, link } =
    error.code === "model_not_configured" && namesProvider(stage) ? { ...MODEL_FAILURE, ...failure } : failure;
  // A child run spends from the link of the App at the top.
  const showsLink = link && app.can.own && app.can.run && !run.parent_execution_id;
  const showsSettings = settings && (isAdmin || settings.forMembers);
  const isChildsLimit = cause === "stage" && childAppOf(stage);
  // The stage may have been renamed or removed since this run.
  const toEdit =
    design && app.can.edit && !isChildsLimit ? (app.stages.find(({ uid }) => uid === stage?.uid) ?? stage) : undefined;
  const retry = retryOf(run, stage, error);
  const child = stage && failedPartOf(run, stage)?.trace.findLast((line) => line.kind === "child_run");
  return (
    <div role="alert" className="flex max-h-full shrink-0 gap-2.5 overflow-y-auto border-b bg-danger-soft/30 p-4">
      <span className="flex size-6.5 shrink-0 items-center justify-center rounded-md bg-danger-soft text-danger">
        <CircleAlert size={15} />
      </span>
      <div className="min-w-0 max-w-180">
        <h2 className="mt-0.75 font-semibold text-md">{`${stage ? stageName(stage) : "The run"} ${title}`}</h2>
        <p className="wrap-anywhere mt-1 whitespace-pre-wrap">{error.message}</p>
        {settings && !showsSettings && (
          <p className="mt-1 text-muted">{askAdmin ?? "Only an admin can change this in Settings."}</p>
        )}
        {design && app.can.run && !app.can.edit && (
          <p className="mt-1 text-muted">If it fails again, ask {app.owner.name} to change the stage.</p>
        )}
        <div className="mt-3 flex flex-wrap items-center gap-2">
          {showsSettings && (
            <Button asChild variant="primary">
              <Link to="/settings/$section" params={{ section: settings.section }}>
                {settings.label}
              </Link>
            </Button>
          )}
          {showsLink && (
            <Button asChild variant="primary">
              <Link to="/apps/$appId/settings" params={{ appId: app.id }}>
                Open the link’s limits
              </Link>
            </Button>
          )}
          {toEdit && stage && onEdit && (
            <Button variant={showsSettings ? "secondary" : "primary"} onClick={() => onEdit(stage, setting?.key)}>
              {setting?.label ?? "Edit the stage"}
            </Button>
          )}
          {toEdit && !onEdit && (
            <Button asChild variant={showsSettings ? "secondary" : "primary"}>
              <Link
                to="/apps/$appId/design"
                params={{ appId: app.id }}
                search={{ stage: toEdit.id, setting: setting?.key }}
              >
                {setting ? `${setting.label} in Design` : "Open the stage in Design"}
              </Link>
            </Button>
          )}
          {app.can.run && (
            <Button
              variant={showsSettings || showsLink || toEdit ? "secondary" : "primary"}
              icon={RotateCcw}
              onClick={() => onRetry(retry.from)}
            >
              {retry.label}
            </Button>
          )}
          {design && app.can.run && <DebugButton runId={run.id} />}
          {answers && app.can.run && !onEdit && app.input_schema.length > 0 && (
            <Button asChild>
              <Link to="/apps/$appId/run" params={{ appId: app.id }} search={{ answers: run.id }}>
                Change the answers
              </Link>
            </Button>
          )}
          {child && <ChildRunLink line={child} />}
        </div>
      </div>
    </div>
  );
}

function failedPartOf(run: LiveRun, stage: Stage): StageView | undefined {
  const parts = partsOf(run, stage, "latest");
  return parts.find(({ log }) => log?.status === "failed") ?? parts[0];
}

/** Its author can then choose another. */
function namesProvider(stage: Stage | undefined): boolean {
  const call = modelCallOf(stage);
  return Boolean(call?.provider || call?.fallback?.provider);
}

function retryOf(run: LiveRun, stage: Stage | undefined, error: RunError): { label: string; from: string | null } {
  if (!stage) return { label: "Run it again", from: null };
  // Asking about the same artifact again would get the same rejection.
  const maker = error.code === "gate_rejected" && kindOf(stage).waitsForPerson && makerFor(run, stage);
  if (maker) return { label: `Re-run from ${stageName(maker)}`, from: maker.id };
  if (error.code === "gate_timeout") return { label: "Ask again", from: stage.id };
  const hasFailedItems = stageView(run.view, (frameOf(run.definition, stage, "group")?.owner ?? stage).id).log?.items
    ?.failed;
  return { label: hasFailedItems ? "Retry the failed items" : "Retry from this stage", from: stage.id };
}

function makerFor({ definition }: LiveRun, review: Stage): Stage | undefined {
  const origins = review.artifact_inputs.map(({ from }) => lineageOf(definition, from).origin);
  return origins.find((origin) => origin?.kind === "artifact")?.stage;
}

interface ConnectFailureProps {
  run: LiveRun;
  error: RunError;
  onRetry: (stageId: string | null) => void;
}

/** A run that lacked a connect or its runner's consent, or whose key was refused: Authorize or Replace, then Retry. */
function ConnectFailure({ run, error, onRetry }: ConnectFailureProps): ReactNode {
  const app = useApp();
  const as_app = run.runner.id === app.id;
  // A child run goes by the grants of the App above it.
  const isOfParent = run.belongs_to_app && !as_app;
  const subject = { app_id: app.id, draft: run.app_version === null && app.can.edit, as_app };
  const canMend = app.can.run && run.trigger !== "public_link";
  const refused = refusedKeyIn(error.message);
  const { data, error: fault } = useReadiness(subject, canMend && !refused && !isOfParent);
  // A refused key is still stored, so it would count as ready.
  const readiness = refused || isOfParent ? undefined : data;
  const retry = (): void => onRetry(error.stage_id ?? firstNotReused(run));
  const isReady = readiness && !lacksConnects(readiness) && !readiness.consent?.required;
  return (
    <div role="alert" className="flex max-h-full shrink-0 gap-2.5 overflow-y-auto border-b bg-danger-soft/30 p-4">
      <span className="flex size-6.5 shrink-0 items-center justify-center rounded-md bg-danger-soft text-danger">
        <PlugZap size={15} />
      </span>
      <div className="flex h-fit min-w-0 max-w-140 flex-1 flex-col gap-3">
        <div>
          <h2 className="mt-0.75 font-semibold text-md">The run was not authorized</h2>
          <p className="wrap-anywhere mt-1 whitespace-pre-wrap">{refused?.said ?? error.message}</p>
        </div>
        {refused && <RefusedKeyNotice refused={refused} runner={run.runner} onReplaced={retry} />}
        {readiness && <ConnectNotices subject={subject} readiness={readiness} said={error.message} />}
        {isReady && readiness.needs.length + readiness.sign_ins.length > 0 && (
          <Notice tone="success">Your connects are ready.</Notice>
        )}
        {isOfParent && (
          <p className="text-muted">
            This run belongs to the App that started it, whose shared connects are in{" "}
            <Link to="/apps/$appId/settings" params={{ appId: run.runner.id }} className="link">
              its settings
            </Link>
            .
          </p>
        )}
        <ErrorNotice error={fault} />
        {canMend && (
          <Button variant={isReady ? "primary" : "secondary"} icon={RotateCcw} className="self-start" onClick={retry}>
            Retry
          </Button>
        )}
      </div>
    </div>
  );
}

/** A re-run that was turned away at the door must keep what it had reused. */
function firstNotReused({ definition, view }: LiveRun): string | null {
  const { order } = graphOf(definition);
  const left = order.filter(({ id }) => stageView(view, id).log?.status !== "reused");
  return left.length < order.length
    ? (left.find(({ id }) => stageView(view, id).log?.status !== "skipped")?.id ?? null)
    : null;
}
