import { skipToken, type UseQueryResult, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useNavigate, useSearch } from "@tanstack/react-router";
import { Pencil, Trash2, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import type { AppDefinition } from "../../shared/app/definition.ts";
import { exampleName, filesIn } from "../../shared/app/example.ts";
import { type FormInput, fieldName } from "../../shared/app/field.ts";
import { removeExample } from "../../shared/change/gestures/examples.ts";
import type { CheckResult } from "../../shared/checks/check-run.ts";
import type { Cell, ComparedExample } from "../../shared/checks/compare-results.ts";
import { describeAnswer } from "../../shared/run/run-title.ts";
import { useApp } from "../api/app.ts";
import { type Outputs, useTRPC, useTRPCClient } from "../api/trpc.ts";
import { ArtifactView } from "../artifacts/artifact-view.tsx";
import { useDraftSession } from "../editor/draft/draft-context.ts";
import { ArtifactPair } from "../runs/compare/artifact-pair.tsx";
import { pairUp } from "../runs/compare/pair-up.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { Loaded } from "../ui/loading.tsx";
import { describeMoment } from "../ui/moment.tsx";
import { formatCount, joinFacts } from "../ui/quantities.ts";
import { Select } from "../ui/select.tsx";
import { ExampleDialog } from "./example-dialog.tsx";
import type { ListedExample, Sides } from "./use-sides.ts";
import { type SideResult, Verdicts } from "./verdicts.tsx";

interface ExamplePaneProps {
  definition: AppDefinition;
  row: ComparedExample<ListedExample>;
  sides: Sides;
}

/** One example: its answers, how each check came out on each side, and what differs between the outputs. */
export function ExamplePane({ definition, row: { example, before, after }, sides }: ExamplePaneProps): ReactNode {
  const canEdit = useApp().can.edit;
  const navigate = useNavigate({ from: "/apps/$appId/checks" });
  const repeats = (after ?? before)?.results ?? [];
  const telling = repeats.find(({ status }) => status === after?.status)?.repeat;
  const { repeat = telling ?? 1 } = useSearch({ from: "/workspace/apps/$appId/checks" });
  const resultIn = (cell: Cell | undefined): CheckResult | undefined => cell?.results[repeat - 1] ?? cell?.results[0];
  const shown = sides.all.map((side) => ({ label: side.label, result: resultIn(side === sides.to ? after : before) }));
  const { saved } = example;
  return (
    <section
      aria-label={exampleName(example)}
      className="flex min-h-0 min-w-0 flex-1 flex-col max-lg:border-t lg:border-l"
    >
      <div className="flex shrink-0 items-center gap-2 border-b px-4 py-2.5">
        <div className="min-w-0 flex-1">
          <h2 className="truncate font-semibold text-md">{exampleName(example)}</h2>
          <p className="text-muted text-sm">
            {saved
              ? joinFacts(
                  `Kept by ${saved.author} ${describeMoment(saved.created_at)}`,
                  saved.reviews > 0 && formatCount(saved.reviews, "review decision"),
                  "seen only by editors",
                )
              : "Part of the App, so it is forked and exported with it"}
          </p>
        </div>
        {repeats.length > 1 && (
          <Select
            aria-label="Repeat"
            value={repeat}
            options={repeats.map((each) => ({
              value: each.repeat,
              label: `Repeat ${each.repeat}: ${each.status.replaceAll("_", " ")}`,
            }))}
            onChange={(chosen) => navigate({ search: (address) => ({ ...address, repeat: chosen }), replace: true })}
          />
        )}
        {canEdit && <ExampleActions example={example} />}
        <IconButton
          icon={X}
          label="Close the example"
          onClick={() => navigate({ search: ({ from, to }) => ({ from, to }) })}
        />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div tabIndex={0} className="flex flex-col gap-3 overflow-y-auto p-4 -outline-offset-2 *:shrink-0">
        <Answers definition={definition} example={example} />
        <Verdicts checks={example.checks} sides={shown} />
        <OutputDiffs sides={shown} />
      </div>
    </section>
  );
}

function Answers({ definition, example }: { definition: AppDefinition; example: ListedExample }): ReactNode {
  const given = new Map(Object.entries(example.input));
  const answers = definition.input_schema.flatMap((field) => {
    const answer = given.get(field.id);
    if (answer === undefined || answer === "") return [];
    const names = field.type === "file" ? filesIn(answer).map(({ name }) => name) : [];
    return [{ key: field.id, label: fieldName(field), words: names.join(", ") || describeAnswer(field, answer) }];
  });
  const files = example.saved?.files.length ? [{ key: "", label: "Files", words: example.saved.files.join(", ") }] : [];
  return (
    <dl className="grid grid-cols-[fit-content(30%)_1fr] gap-x-4 gap-y-1 empty:hidden">
      {[...answers, ...files].map(({ key, label, words }) => (
        <div key={key} className="contents">
          <dt className="text-muted">{label}</dt>
          <dd className="wrap-anywhere line-clamp-4 whitespace-pre-wrap">{words}</dd>
        </div>
      ))}
    </dl>
  );
}

function ExampleActions({ example }: { example: ListedExample }): ReactNode {
  const { appId, actions } = useDraftSession();
  const client = useTRPCClient();
  const [isDeleting, setDeleting] = useState(false);
  const opening = useMutation({
    async mutationFn(): Promise<FormInput> {
      if (example.saved) return {};
      await actions.flush();
      return client.examples.fill.mutate({ app_id: appId, version: "draft", uid: example.uid });
    },
  });

  function remove(): void {
    actions.edit(removeExample(example.uid));
    toast(`Removed ${exampleName(example)} from the draft`, { action: { label: "Undo", onClick: actions.undo } });
  }

  return (
    <>
      <Button icon={Pencil} onClick={() => opening.mutate()}>
        {example.checks.length > 0 ? "Edit" : "Add checks"}
      </Button>
      <IconButton icon={Trash2} label="Delete the example" onClick={example.saved ? () => setDeleting(true) : remove} />
      {opening.data && <ExampleDialog example={example} answers={opening.data} onClose={opening.reset} />}
      {isDeleting && <DeleteDialog example={example} onClose={() => setDeleting(false)} />}
    </>
  );
}

function DeleteDialog({ example, onClose }: { example: ListedExample; onClose: () => void }): ReactNode {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const remove = useMutation(
    trpc.examples.remove.mutationOptions({
      meta: { inline: true },
      onSuccess: () =>
        Promise.all([trpc.examples, trpc.checks].map((path) => queryClient.invalidateQueries(path.pathFilter()))),
    }),
  );
  return (
    <Dialog
      title={`Delete ${exampleName(example)}?`}
      description="Its answers and files are deleted for good, and so is every check’s run of it. The run that it came from stays."
      onClose={onClose}
      actions={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button variant="danger" busy={remove.isPending} onClick={() => remove.mutate({ id: example.uid })}>
            Delete
          </Button>
        </>
      }
    >
      {remove.error && <ErrorNotice error={remove.error} />}
    </Dialog>
  );
}

type Output = Outputs["checks"]["outputs"][number];

const CARD = "max-h-130 overflow-hidden rounded-lg border";

const titleOf = ({ stage_name, artifact }: Output): string => `${stage_name}: ${artifact.def_id}`;

function useOutputs(side: SideResult | undefined): UseQueryResult<Output[], unknown> {
  const { status, execution_id: id } = side?.result ?? {};
  return useQuery(useTRPC().checks.outputs.queryOptions(id && status !== "running" ? { id } : skipToken));
}

/** What differs between the artifacts of two runs. With one run, or no difference, the artifacts themselves. */
function OutputDiffs({ sides }: { sides: SideResult[] }): ReactNode {
  const [first, second] = sides;
  const [left, right] = [useOutputs(first), useOutputs(second)];
  if (!first || (!left.isEnabled && !right.isEnabled)) return null;
  if (!second || !left.isEnabled || !right.isEnabled) {
    const [query, label] = left.isEnabled ? [left, first.label] : [right, second?.label];
    return (
      <Loaded query={query}>
        {(outputs) => outputs.map((each) => <Single key={each.uid} output={each} remark={label} />)}
      </Loaded>
    );
  }
  return (
    <Loaded query={left}>
      {(before) => (
        <Loaded query={right}>
          {(after) => <Pairs before={before} after={after} labels={[first.label, second.label]} />}
        </Loaded>
      )}
    </Loaded>
  );
}

function Pairs({ before, after, labels }: { before: Output[]; after: Output[]; labels: [string, string] }): ReactNode {
  const pairs = pairUp(before, after);
  const same = pairs.filter(({ sides: [old, next] }) => old?.hash === next?.hash);
  const [last] = same;
  if (last && same.length === pairs.length) return <Single output={last.either} remark="the same on both sides" />;
  return (
    <>
      {pairs
        .filter((pair) => !same.includes(pair))
        .map(({ either, sides: [old, next] }) =>
          old && next ? (
            <ArtifactPair
              key={either.uid}
              heading={titleOf(either)}
              titles={labels}
              opensOn="changes"
              before={old.artifact}
              after={next.artifact}
              className={CARD}
            />
          ) : (
            <Single key={either.uid} output={either} remark={`only in ${labels[old ? 0 : 1]}`} />
          ),
        )}
      {last && (
        <p className="text-muted">The same on both sides: {same.map(({ either }) => titleOf(either)).join(", ")}.</p>
      )}
    </>
  );
}

function Single({ output, remark }: { output: Output; remark: string | undefined }): ReactNode {
  return <ArtifactView title={`${titleOf(output)} (${remark})`} artifact={output.artifact} className={CARD} />;
}
