import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { Link, useNavigate, useSearch } from "@tanstack/react-router";
import { clsx } from "clsx";
import { FileUp, FlaskConical, Play, Plus, Square } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { toast } from "sonner";
import type { AppDefinition } from "../../shared/app/definition.ts";
import { exampleName } from "../../shared/app/example.ts";
import { addExamples } from "../../shared/change/gestures/examples.ts";
import { type CheckedEdition, MOST_REPEATS } from "../../shared/checks/check-run.ts";
import { type Cell, type ComparedExample, compareResults, type Trend } from "../../shared/checks/compare-results.ts";
import { blankExamplesCsv, examplesFromCsv } from "../../shared/checks/examples-from-csv.ts";
import { localToday } from "../../shared/fields/date.ts";
import { LIMITS } from "../../shared/limits.ts";
import { useApp } from "../api/app.ts";
import { useTRPC, useTRPCClient } from "../api/trpc.ts";
import { ClashBanner, RefusedBanner } from "../editor/draft/banners.tsx";
import { DiscardBanner } from "../editor/draft/discards.tsx";
import { useDraft, useDraftActions } from "../editor/draft/draft-context.ts";
import { DraftProvider } from "../editor/draft/draft-provider.tsx";
import { DraftStatus } from "../editor/draft/draft-status.tsx";
import { SaveButton } from "../editor/draft/save.tsx";
import { useChanges } from "../editor/draft/use-changes.ts";
import { CheckBadge } from "../examples/check-badge.tsx";
import { useFileText } from "../form/upload.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { ErrorNotice, IssueList } from "../ui/error-notice.tsx";
import { Input } from "../ui/input.tsx";
import { Labelled } from "../ui/labelled.tsx";
import { Loaded, Loading } from "../ui/loading.tsx";
import { Notice } from "../ui/notice.tsx";
import { AppHeaderActions } from "../ui/page-header.tsx";
import { formatBytes, formatCount, formatDuration, formatUsage, joinFacts } from "../ui/quantities.ts";
import { Select, type SelectOption } from "../ui/select.tsx";
import { Switch } from "../ui/switch.tsx";
import { editionLabel } from "../versions/edition.ts";
import { ExampleDialog } from "./example-dialog.tsx";
import { ExamplePane } from "./example-pane.tsx";
import { type ListedExample, type Side, type Sides, useSides } from "./use-sides.ts";
import { ResultStatus } from "./verdicts.tsx";

/** Another editor may be typing. */
const SETTLE_MS = 250;

export function ChecksPage(): ReactNode {
  const app = useApp();
  const board = <ChecksBoard definition={app} examples={app.examples} />;
  return (
    <DraftProvider closed={board} readOnly={() => board} fallback={<Loading />}>
      <EditorsChecks />
    </DraftProvider>
  );
}

interface ChecksBoardProps {
  /** The examples are in its names. */
  definition: AppDefinition;
  examples: ListedExample[];
  /** Only editors have one. */
  draft?: { differs: boolean; flush(): Promise<void> };
}

function ChecksBoard({ definition, examples, draft }: ChecksBoardProps): ReactNode {
  const { owner } = useApp();
  const address = useSearch({ from: "/workspace/apps/$appId/checks" });
  const sides = useSides(draft?.differs ?? false);
  if (examples.length === 0) {
    return (
      <EmptyState icon={FlaskConical} title="No examples yet" action={draft && <AddExamples />}>
        An example is a filled-in form, with checks on what the App makes of it. They show whether a change is for the
        better before it goes live.{" "}
        {draft ? "You can also keep any of your runs as one." : `${owner.name} can add some.`}
      </EmptyState>
    );
  }

  const rows = compareResults(examples, sides.from?.run, sides.to.run);
  const opened = rows.find(({ example }) => example.uid === address.example);
  return (
    <div className="flex min-h-0 flex-1 flex-col">
      <CheckToolbar sides={sides} flush={draft?.flush} />
      <div className="flex min-h-0 flex-1 max-lg:flex-col">
        <div className={clsx("flex min-w-0 flex-col overflow-auto", opened ? "max-lg:max-h-64 lg:w-[44%]" : "flex-1")}>
          <div className="p-4 empty:hidden">
            <ErrorNotice error={sides.all.find(({ error }) => error)?.error} />
          </div>
          <ResultsGrid rows={rows} sides={sides} opened={address.example} />
          {draft && (
            <div className="flex flex-wrap gap-2 p-4">
              <AddExamples />
            </div>
          )}
        </div>
        {opened && <ExamplePane key={opened.example.uid} definition={definition} row={opened} sides={sides} />}
      </div>
    </div>
  );
}

/** An editor's examples are those of the draft, and those kept from runs. */
function EditorsChecks(): ReactNode {
  const app = useApp();
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const { flush } = useDraftActions();
  const definition = useDraft((draft) => draft.content);
  const differs = useChanges().some(({ subject }) => subject.kind !== "example" && subject.kind !== "note");
  const saved = useQuery(trpc.examples.saved.queryOptions({ app_id: app.id }));

  // What the server has said of the draft is stale after each edit.
  useEffect(() => {
    const refresh = (): unknown =>
      [trpc.checks, trpc.examples].map((path) => queryClient.invalidateQueries(path.pathFilter()));
    const timer = setTimeout(() => flush().then(refresh, () => undefined), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [definition, flush, queryClient, trpc]);

  return (
    <>
      <AppHeaderActions>
        <DraftStatus />
        <SaveButton />
      </AppHeaderActions>
      <ClashBanner />
      <DiscardBanner />
      <RefusedBanner />
      <Loaded query={saved}>
        {(kept) => (
          <ChecksBoard
            definition={definition}
            examples={[...definition.examples, ...kept.map((each) => ({ ...each, uid: each.id, saved: each }))]}
            draft={{ differs, flush }}
          />
        )}
      </Loaded>
    </>
  );
}

const REPEATS = Array.from({ length: MOST_REPEATS }, (_, index) => ({
  value: index + 1,
  label: index === 0 ? "once" : `${index + 1} times`,
}));

interface CheckToolbarProps {
  sides: Sides;
  /** Sends an editor's last edits of the draft. */
  flush: (() => Promise<void>) | undefined;
}

export function CheckToolbar({ sides, flush }: CheckToolbarProps): ReactNode {
  const app = useApp();
  const trpc = useTRPC();
  const { checks } = useTRPCClient();
  const queryClient = useQueryClient();
  const navigate = useNavigate({ from: "/apps/$appId/checks" });
  const [repeats, setRepeats] = useState(1);
  const [reuse, setReuse] = useState(true);
  const running = sides.all.flatMap(({ run }) => (run?.status === "running" ? [run.id] : []));
  const onSettled = (): Promise<void> => queryClient.invalidateQueries(trpc.checks.pathFilter());

  const start = useMutation({
    meta: { inline: true },
    onSettled,
    async mutationFn() {
      await flush?.();
      // Both sides get the same examples, or there would be nothing to compare.
      const request = { id: app.id, examples_from: flush ? "draft" : app.version, repeats, reuse } as const;
      let compared_with: string | undefined;
      for (const { edition } of sides.all) {
        compared_with = (await checks.run.mutate({ ...request, version: edition, compared_with })).id;
      }
    },
  });
  const cancel = useMutation({
    onSettled,
    async mutationFn() {
      // The later one first, or it would start as the earlier one stops.
      for (const id of running.toReversed()) await checks.cancel.mutate({ id });
    },
  });

  const versions = Array.from({ length: app.version }, (_, back) => app.version - back);
  const editions: CheckedEdition[] = flush ? ["draft", ...versions] : versions;
  const options = editions.map((value) => ({ value, label: editionLabel(value) }));
  const others: SelectOption<CheckedEdition | "none">[] = options.filter(({ value }) => value !== sides.to.edition);
  const pair = { from: sides.from?.edition ?? "none", to: sides.to.edition } as const;
  const show = (ends: Partial<typeof pair>): unknown =>
    navigate({ search: ({ example }) => ({ ...pair, ...ends, example }) });
  return (
    <div className="flex shrink-0 flex-col gap-2.5 border-b px-4 py-2.5">
      <div className="flex flex-wrap items-center gap-2">
        <span className="font-semibold">Check</span>
        <Select aria-label="Version to check" value={pair.to} options={options} onChange={(to) => show({ to })} />
        <span className="text-muted">against</span>
        <Select
          aria-label="Version to compare with"
          value={pair.from}
          options={[{ value: "none", label: "nothing" }, ...others]}
          onChange={(from) => show({ from })}
        />
        <Select aria-label="Repeats" value={repeats} options={REPEATS} onChange={setRepeats} />
        <Switch
          label={repeats > 1 ? "Repeats reuse nothing" : "Reuse unchanged stages"}
          checked={reuse && repeats === 1}
          disabled={repeats > 1}
          onChange={setReuse}
          className="mr-auto ml-2"
        />
        <span className="text-muted text-sm">
          {app.can.run ? "Dry runs: nothing is sent" : `Only ${app.run_role} may run this App`}
        </span>
        {running.length > 0 ? (
          <Button icon={Square} busy={cancel.isPending} onClick={() => cancel.mutate()}>
            Cancel
          </Button>
        ) : (
          <Button
            variant="primary"
            icon={Play}
            busy={start.isPending}
            disabled={!app.can.run}
            onClick={() => start.mutate()}
          >
            Run checks
          </Button>
        )}
      </div>
      <ErrorNotice error={start.error} />
    </div>
  );
}

const TREND_BADGES: Partial<Record<Trend, ReactNode>> = {
  regressed: <Badge tone="danger">Regression</Badge>,
  fixed: <Badge tone="success">Fixed</Badge>,
  changed: <Badge tone="warning">Output changed</Badge>,
};

interface ResultsGridProps {
  rows: ComparedExample<ListedExample>[];
  sides: Sides;
  opened: string | undefined;
}

export function ResultsGrid({ rows, sides, opened }: ResultsGridProps): ReactNode {
  return (
    <table aria-label="Results" className="w-full table-fixed sm:min-w-120 text-left">
      <thead className="sticky top-0 z-10 bg-subtle shadow-[0_1px_var(--color-line)]">
        <tr className="align-top *:px-2 *:py-2.5 sm:*:px-4">
          <th className="font-semibold">{formatCount(rows.length, "example")}</th>
          {sides.all.map((side) => (
            <SideHeading key={side.edition} side={side} />
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map(({ example, before, after, trend }) => (
          <tr
            key={example.uid}
            className={clsx("border-b align-top", example.uid === opened ? "bg-canvas" : "hover:bg-subtle")}
          >
            <th scope="row" className="font-normal">
              <Opener uid={example.uid}>
                <span className="flex flex-wrap items-center gap-x-2">
                  <span className="wrap-anywhere line-clamp-2 font-medium">{exampleName(example)}</span>{" "}
                  {TREND_BADGES[trend]}
                </span>{" "}
                <span className="block text-muted text-sm">
                  {joinFacts(formatCount(example.checks.length, "check"), example.saved && "from a run")}
                </span>
              </Opener>
            </th>
            {sides.all.map((side) => (
              <td key={side.edition}>
                <Opener uid={example.uid}>
                  <CellFacts cell={side === sides.to ? after : before} />
                </Opener>
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Opener({ uid, children }: { uid: string; children: ReactNode }): ReactNode {
  return (
    <Link
      from="/apps/$appId/checks"
      to="."
      search={({ from, to }) => ({ from, to, example: uid })}
      className="block px-2 py-2.5 sm:px-4 -outline-offset-2"
    >
      {children}
    </Link>
  );
}

function SideHeading({ side: { label, run } }: { side: Side }): ReactNode {
  const total = run?.results.length ?? 0;
  const done = run?.results.filter(({ status }) => status !== "pending" && status !== "running").length ?? 0;
  const isRunning = run?.status === "running";
  return (
    <th className="font-normal">
      <span role="status" className="flex flex-wrap items-center gap-x-2">
        <span className="font-semibold">{label}</span> {run && <CheckBadge summary={run} />}
      </span>
      <span className="block text-muted text-sm tabular-nums">
        {run === null && "Not checked yet"}
        {run && joinFacts(isRunning && `${done} of ${total}`, formatUsage(run.usage), formatDuration(run.duration_ms))}
      </span>
      {isRunning && (
        <div
          role="progressbar"
          aria-label={`Check of ${label}`}
          aria-valuenow={done}
          aria-valuemax={total}
          className="mt-1 h-1 rounded-full bg-line"
        >
          <div
            style={{ width: `${(100 * done) / total}%` }}
            className="h-full rounded-full bg-ink transition-[width]"
          />
        </div>
      )}
    </th>
  );
}

function CellFacts({ cell }: { cell: Cell | undefined }): ReactNode {
  if (!cell) return <span className="text-muted">Not run</span>;
  const { status, results, passed, could_not_run, usage, mean_ms } = cell;
  const reused = results.flatMap(({ reused_stages }) => reused_stages).length;
  const isTally = results.length > 1 && (status === "passed" || status === "failed");
  return (
    <>
      <ResultStatus status={status}>
        {isTally && `Passed ${passed} of ${results.length - could_not_run} times`}
      </ResultStatus>{" "}
      <span className="block text-muted text-sm tabular-nums">
        {joinFacts(
          could_not_run > 0 &&
            could_not_run < results.length &&
            `${formatCount(could_not_run, "repeat")} could not run`,
          formatUsage(usage),
          mean_ms > 0 && formatDuration(mean_ms),
          reused > 0 && `${formatCount(reused, "stage")} reused`,
        )}
      </span>
    </>
  );
}

export function AddExamples(): ReactNode {
  const [open, setOpen] = useState<"by hand" | "import">();
  const isFull = useDraft((draft) => draft.content.examples.length >= LIMITS.examples);
  if (isFull) return <p className="text-muted">An App holds up to {LIMITS.examples} examples.</p>;
  return (
    <>
      <Button icon={Plus} onClick={() => setOpen("by hand")}>
        Add an example
      </Button>
      <Button icon={FileUp} onClick={() => setOpen("import")}>
        Import a CSV
      </Button>
      {open === "by hand" && <ExampleDialog onClose={() => setOpen(undefined)} />}
      {open === "import" && <ImportDialog onClose={() => setOpen(undefined)} />}
    </>
  );
}

const LARGEST_FILE = 2_000_000;

function ImportDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { edit, undo } = useDraftActions();
  const definition = useDraft((draft) => draft.content);
  const textOf = useFileText();
  const read = useMutation({
    meta: { inline: true },
    async mutationFn(file: File) {
      if (file.size > LARGEST_FILE)
        throw new Error(`The file is larger than ${formatBytes(LARGEST_FILE)}, which is the limit.`);
      return examplesFromCsv(definition, await textOf(file), localToday());
    },
  });
  const examples = read.data?.ok ? read.data.value : [];
  const count = formatCount(examples.length, "example");

  function add(): void {
    edit(addExamples(examples));
    onClose();
    toast(`Added ${count} to the draft`, { action: { label: "Undo", onClick: undo } });
  }

  return (
    <Dialog
      title="Import examples"
      description="Each row becomes an example in the draft. Once saved, whoever can open or fork the App sees them."
      onClose={onClose}
      onSubmit={() => examples.length > 0 && add()}
      submit={{ label: "Import", disabled: examples.length === 0 }}
    >
      <p>
        Name each column after a field, or after a check such as <code className="text-sm">contains</code> or{" "}
        <code className="text-sm">rubric</code>.{" "}
        <a
          download="examples.csv"
          href={`data:text/csv,${encodeURIComponent(blankExamplesCsv(definition))}`}
          className="link"
        >
          Download a blank one for this App
        </a>
        .
      </p>
      <Labelled label="CSV file">
        <Input
          type="file"
          accept=".csv,.tsv,.txt"
          className="py-1 file:mr-2 file:font-medium"
          onChange={({ target: { files } }) => (files?.[0] ? read.mutate(files[0]) : read.reset())}
        />
      </Labelled>
      <ErrorNotice error={read.error} />
      {read.data?.ok === false && (
        <Notice tone="danger" title="Nothing can be imported until this is mended">
          <IssueList issues={read.data.issues} />
        </Notice>
      )}
      {examples.length > 0 && (
        <Notice tone="success">
          {count}, with {formatCount(examples.flatMap(({ checks }) => checks).length, "check")}.
        </Notice>
      )}
    </Dialog>
  );
}
