import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { clsx } from "clsx";
import { FlaskConical, RotateCcw } from "lucide-react";
import { lazy, type ReactNode, Suspense, useCallback, useMemo, useState, useSyncExternalStore } from "react";
import { toast } from "sonner";
import type { AppDefinition } from "../../shared/app/definition.ts";
import { reviewOf } from "../../shared/kinds/registry.ts";
import { LIMITS } from "../../shared/limits.ts";
import { hasEnded } from "../../shared/run/run.ts";
import { runName } from "../../shared/run/run-title.ts";
import { useApp } from "../api/app.ts";
import { useTRPC } from "../api/trpc.ts";
import { ShareRunButton } from "../share/share-button.tsx";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { Input } from "../ui/input.tsx";
import { Labelled } from "../ui/labelled.tsx";
import { Notice } from "../ui/notice.tsx";
import { AppHeaderActions } from "../ui/page-header.tsx";
import { Switch } from "../ui/switch.tsx";
import { usePageSubject } from "../ui/use-page-title.ts";
import { type RunPlace, StageInspector, stageAt } from "./inspector/stage-inspector.tsx";
import { viewAt } from "./iterations.ts";
import { type LiveRun, pendingGates } from "./live-run.ts";
import { RunOutcome } from "./outcome/run-outcome.tsx";
import { RerunDialog } from "./rerun/rerun-dialog.tsx";
import { CancelButton, StatusLine } from "./status-line.tsx";
import { useViewWithFiles } from "./use-view-with-files.ts";

const RunCanvas = lazy(async () => ({ default: (await import("../canvas/view-canvas.tsx")).RunCanvas }));

interface RunScreenProps {
  run: LiveRun;
  /** It shares the page with the form, so the canvas takes its whole width. */
  besideForm?: boolean;
  place: RunPlace;
  onPlace: (place: RunPlace) => void;
  onRerun: (runId: string) => void;
}

export function RunScreen({ run, besideForm = false, place, onPlace, onRerun }: RunScreenProps): ReactNode {
  const { can, archived_at } = useApp();
  usePageSubject(runName(run));
  const [rerun, setRerun] = useState<{ from: string | null } | null>(null);
  const view = useViewWithFiles(run);
  const { definition } = run;
  const marks = useMemo(() => viewAt({ definition, view }, place.at), [definition, view, place.at]);
  const fitsCanvas = useMediaQuery("(width >= 48rem)");
  // Beside the form, a table under review needs the inspector's room, until a stage is picked on the canvas.
  const reviewIsWide = besideForm && !place.stage && pendingGates(run.view).some(({ kind }) => kind === "review");
  return (
    <div className="flex min-w-0 flex-1 flex-col lg:min-h-0">
      <AppHeaderActions>
        {hasEnded(run.view.status) && run.trigger !== "check" && <SaveExampleButton run={run} />}
        {!archived_at && <ShareRunButton runId={run.id} />}
        {!hasEnded(run.view.status) ? (
          <CancelButton runId={run.id} />
        ) : (
          can.run && (
            <Button icon={RotateCcw} onClick={() => setRerun({ from: place.stage ?? null })}>
              {place.stage ? "Re-run from stage" : "Re-run"}
            </Button>
          )
        )}
      </AppHeaderActions>
      <StatusLine run={run} />
      <div
        className={clsx(
          "flex-1 lg:grid lg:min-h-0 lg:grid-rows-[minmax(0,1fr)_minmax(0,2fr)]",
          besideForm ? "grid-cols-[minmax(0,1fr)_minmax(16rem,31%)]" : "grid-cols-[minmax(0,1fr)_23rem]",
        )}
      >
        {fitsCanvas && (
          <div className={clsx("dotted relative flex border-b max-lg:h-56", besideForm && "col-span-2")}>
            <Suspense>
              <RunCanvas
                definition={run.definition}
                view={marks}
                selected={stageAt(run, place)?.id ?? null}
                onSelect={(stage) => onPlace({ stage: stage ?? undefined, at: place.at, tab: place.tab })}
              />
            </Suspense>
          </div>
        )}
        <div
          className={clsx(
            "row-start-2 flex min-h-0 flex-col max-lg:h-[max(24rem,100dvh-19rem)]",
            reviewIsWide && "col-span-2",
          )}
        >
          <RunOutcome run={run} at={place.at} onRetry={(from) => setRerun({ from })} />
        </div>
        {!reviewIsWide && (
          <div
            className={clsx(
              "col-start-2 flex min-h-0 max-lg:h-120 max-lg:border-t lg:border-l",
              !besideForm && "row-span-2 row-start-1",
            )}
          >
            <StageInspector run={run} place={place} onPlace={onPlace} />
          </div>
        )}
      </div>
      {rerun && <RerunDialog run={run} from={rerun.from} onStarted={onRerun} onClose={() => setRerun(null)} />}
    </div>
  );
}

function useMediaQuery(query: string): boolean {
  const subscribe = useCallback(
    (onChange: () => void) => {
      const media = matchMedia(query);
      media.addEventListener("change", onChange);
      return () => media.removeEventListener("change", onChange);
    },
    [query],
  );
  return useSyncExternalStore(subscribe, () => matchMedia(query).matches);
}

const LONGEST_SUGGESTION = 60;

interface EndedRun {
  id: string;
  definition: AppDefinition;
  input: Record<string, unknown>;
  created_at: string;
}

function SaveExampleButton({ run }: { run: EndedRun }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  if (!useApp().can.edit) return null;
  return (
    <>
      <Button icon={FlaskConical} onClick={() => setOpen(true)}>
        <span className="max-sm:sr-only">Keep as example</span>
      </Button>
      {isOpen && <SaveExampleDialog run={run} onClose={() => setOpen(false)} />}
    </>
  );
}

function suggestName({ definition, input, created_at }: EndedRun): string {
  const texts = definition.input_schema.filter(({ type }) => type.startsWith("text")).map(({ id }) => input[id]);
  const first = texts.find((text) => typeof text === "string");
  // The name lasts, so it cannot say "today".
  const when = new Date(created_at).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
  return first?.trim().split("\n")[0]?.slice(0, LONGEST_SUGGESTION) || `Run of ${when}`;
}

function SaveExampleDialog({ run, onClose }: { run: EndedRun; onClose: () => void }): ReactNode {
  const app = useApp();
  const { examples } = useTRPC();
  const queryClient = useQueryClient();
  const navigate = useNavigate();
  const [name, setName] = useState(() => suggestName(run));
  const [keepsReviews, setKeepsReviews] = useState(true);
  const audience = useQuery(examples.audience.queryOptions({ app_id: app.id }, { gcTime: 0 }));
  const save = useMutation(
    examples.save.mutationOptions({
      meta: { inline: true },
      async onSuccess({ id }) {
        onClose();
        const open = (): unknown =>
          navigate({ to: "/apps/$appId/checks", params: { appId: app.id }, search: { example: id } });
        toast.success("Kept as an example", { action: { label: "Add checks", onClick: open } });
        await queryClient.invalidateQueries(examples.pathFilter());
      },
    }),
  );
  const canSave = audience.isSuccess && name.trim() !== "";
  return (
    <Dialog
      title="Keep as an example"
      description="Checks will run its answers and files again, against any version."
      onClose={onClose}
      onSubmit={() => canSave && save.mutate({ execution_id: run.id, name, keep_reviews: keepsReviews })}
      submit={{ label: "Keep", busy: save.isPending, disabled: !canSave }}
    >
      <Labelled label="Name">
        <Input value={name} maxLength={LIMITS.exampleName} onChange={(event) => setName(event.target.value)} />
      </Labelled>
      {run.definition.stages.some(reviewOf) && (
        <Switch
          checked={keepsReviews}
          onChange={setKeepsReviews}
          label="Keep the review decisions"
          hint="Later stages get what was edited in this run. Otherwise each review is approved as it stands."
        />
      )}
      {audience.data && (
        <Notice tone="info" title="Who will see its inputs">
          The App’s owner and editors, now and later: {new Intl.ListFormat("en").format(audience.data)}. It is kept
          until one of them deletes it, and is never forked or exported.
        </Notice>
      )}
      <ErrorNotice error={save.error ?? audience.error} />
    </Dialog>
  );
}
