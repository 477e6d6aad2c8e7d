import { type QueryClient, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { Eye, Pencil } from "lucide-react";
import { lazy, type ReactNode, Suspense, useId, useMemo, useRef, useState } from "react";
import type { DataType } from "../../../shared/app/data-type.ts";
import type { ArtifactDef } from "../../../shared/app/stage.ts";
import { picturesIn } from "../../../shared/embedded-image.ts";
import type { Artifact, FailedItems, Gate } from "../../../shared/run/run.ts";
import { writeCsv } from "../../../shared/table/stored-csv.ts";
import { useActor } from "../../api/session.ts";
import { Button } from "../../ui/button.tsx";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { Input, Textarea } from "../../ui/input.tsx";
import { Loaded, Loading } from "../../ui/loading.tsx";
import { Notice } from "../../ui/notice.tsx";
import { formatBytes, formatCount, joinFacts } from "../../ui/quantities.ts";
import { Tabs } from "../../ui/tabs.tsx";
import { ArtifactBody } from "../artifact-body.tsx";
import { tableQuery, textQuery } from "../artifact-queries.ts";
import { DownloadButton } from "../download-button.tsx";
import { TextView } from "../text-view.tsx";
import { BesideSource, type Sources, useSources } from "./beside-source.tsx";
import { FailedItemList } from "./failed-items.tsx";
import { ConfirmRejection, describeRejection, type Rejection } from "./rejection.tsx";
import { ResetButton, ReviewHeader } from "./review-header.tsx";
import { applyEdits, countRows, isEdited, NO_EDITS } from "./table-edits.ts";
import { TableReview } from "./table-review.tsx";
import { type ReviewWork, useReviewWork } from "./use-review-work.ts";

interface ReviewAnswer {
  action: "approved" | "changes_requested" | "rejected";
  response?: string;
  artifacts?: Record<string, string>;
}

interface ReviewProps {
  gate: Gate;
  ports: readonly ReviewPort[];
  writes: readonly ArtifactDef[];
  sources: readonly Artifact[];
  failures: readonly FailedItems[];
  /** The reviewer may send it back for another round. */
  takesChanges: boolean;
  rejection: Rejection | null;
  /** A tab of its own, on which the review opens. */
  changes?: { label: string; content: ReactNode };
  /** What it rejects with is shown here, and the edits are kept. */
  onAnswer: (answer: ReviewAnswer) => Promise<unknown>;
}

/** Fills a flex column. */
export function Review(props: ReviewProps): ReactNode {
  return <GateReview key={props.gate.id} {...props} />;
}

function approveLabel(parts: ReviewPart[], work: ReviewWork): string {
  const counts = parts.flatMap((part) => {
    if (part.kind !== "port" || part.artifact.rows === null) return [];
    const { kept, added } = countRows(part.artifact.rows, work.tables[part.key] ?? NO_EDITS);
    return [kept + added];
  });
  const total = counts.reduce((sum, count) => sum + count, 0);
  return counts.length > 0 ? `Approve ${formatCount(total, "row")} and continue` : "Approve and continue";
}

const CHANGES = "changes";

function GateReview({
  gate,
  ports,
  writes,
  sources: files,
  failures,
  takesChanges,
  rejection,
  changes,
  onAnswer,
}: ReviewProps): ReactNode {
  const queries = useQueryClient();
  const { work, change, isStored, forget } = useReviewWork(useActor().id, gate.id);
  const sources = useSources(files, failures);
  const parts = reviewParts(ports, writes);
  const [chosen, setChosen] = useState<string>();
  const tabs = [...(changes ? [{ key: CHANGES, label: changes.label }] : []), ...parts];
  const tab = tabs.find(({ key }) => key === chosen) ?? tabs[0];
  const part = parts.find(({ key }) => key === tab?.key);
  const note = useRef<HTMLTextAreaElement>(null);
  const noteFaultId = useId();
  const [wantsNote, setWantsNote] = useState(false);
  const [isConfirming, setConfirming] = useState(false);
  // Whoever rejects one of many does not expect the others to go with it.
  const stopsMore = rejection && rejection.ends !== "item" && (gate.item !== null || rejection.withdraws > 0);
  const lacksNote = wantsNote && !work.note.trim();
  const message = gate.message || "Check this before the run goes on.";

  const answer = useMutation({
    meta: { inline: true },
    async mutationFn(action: ReviewAnswer["action"]) {
      // What the reviewer is to write is needed only for an approval.
      const sent = parts.filter(({ kind, key }) => action === "approved" || kind === "port" || key in work.texts);
      const artifacts = action === "rejected" ? undefined : await artifactsToSend(sent, work, queries);
      await onAnswer({ action, response: work.note.trim() || undefined, artifacts });
      forget();
    },
  });

  function requestChanges(): void {
    setWantsNote(true);
    if (work.note.trim()) answer.mutate("changes_requested");
    else note.current?.focus();
  }

  const body = part ? (
    <PartReview key={part.key} part={part} message={message} work={work} sources={sources} onChange={change} />
  ) : (
    <>
      <ReviewHeader message={message} />
      {changes && <div className="flex flex-col gap-3 px-4 pb-4">{changes.content}</div>}
    </>
  );
  return (
    <section aria-label="Review" className="flex min-h-0 min-w-0 flex-1 flex-col bg-surface">
      {tab && tabs.length > 1 ? (
        <Tabs
          label="Things to review"
          tabs={tabs.map(({ key, label }) => ({ value: key, label }))}
          value={tab.key}
          onChange={setChosen}
          className="flex-1"
        >
          {body}
        </Tabs>
      ) : (
        body
      )}
      <footer className="mt-auto flex shrink-0 flex-col gap-2 border-t px-4 py-3">
        {!isStored && (
          <Notice tone="warning">
            These edits are too large to survive a reload. Keep this page open until you answer.
          </Notice>
        )}
        {answer.error && (
          <div className="max-h-36 overflow-y-auto">
            <ErrorNotice error={answer.error} />
          </div>
        )}
        {lacksNote && (
          <p id={noteFaultId} role="alert" className="text-danger">
            Say in the note what should change.
          </p>
        )}
        {rejection?.ends === "item" && <p className="text-muted text-sm">{describeRejection(rejection)}</p>}
        {isConfirming && rejection && (
          <ConfirmRejection
            rejection={rejection}
            onReject={() => answer.mutate("rejected")}
            onClose={() => setConfirming(false)}
          />
        )}
        <div className="flex flex-wrap items-end justify-end gap-2">
          {takesChanges ? (
            <Textarea
              ref={note}
              rows={2}
              aria-label="Note"
              aria-invalid={lacksNote}
              aria-describedby={lacksNote ? noteFaultId : undefined}
              placeholder="Add a note, or say what should change"
              value={work.note}
              onChange={(event) => change({ note: event.target.value })}
              className="max-h-32 flex-1 basis-72"
            />
          ) : (
            <Input
              aria-label="Note"
              placeholder="Add a note"
              value={work.note}
              onChange={(event) => change({ note: event.target.value })}
              className="min-h-7.5 flex-1 basis-72"
            />
          )}
          <div className="flex flex-wrap justify-end gap-2">
            <Button
              disabled={answer.isPending}
              busy={answer.isPending && answer.variables === "rejected"}
              onClick={() => (stopsMore ? setConfirming(true) : answer.mutate("rejected"))}
            >
              Reject
            </Button>
            {takesChanges && (
              <Button
                disabled={answer.isPending}
                busy={answer.isPending && answer.variables === "changes_requested"}
                onClick={requestChanges}
              >
                Request changes
              </Button>
            )}
            <Button
              variant="primary"
              disabled={answer.isPending}
              busy={answer.isPending && answer.variables === "approved"}
              onClick={() => answer.mutate("approved")}
            >
              {approveLabel(parts, work)}
            </Button>
          </div>
        </div>
      </footer>
    </section>
  );
}

/** A text box that holds more than this lags behind the keys. */
const LARGEST_EDITABLE_BYTES = 3_000_000;

interface PartReviewProps {
  part: ReviewPart;
  message: string;
  work: ReviewWork;
  sources: Sources;
  onChange: (changes: Partial<ReviewWork>) => void;
}

function PartReview(props: PartReviewProps): ReactNode {
  const { part, sources } = props;
  if (part.kind === "port" && part.artifact.format === "csv") return <TablePort {...props} artifact={part.artifact} />;
  return (
    <BesideSource sources={sources}>
      {sources.failures.length > 0 && (
        <div className="pt-3">
          <FailedItemList sources={sources} />
        </div>
      )}
      <OtherPart {...props} />
    </BesideSource>
  );
}

function OtherPart(props: PartReviewProps): ReactNode {
  const { part, message } = props;
  if (part.kind === "write") return <TextPart {...props} original={part.blank} />;
  const { artifact } = part;
  const isText = artifact.format !== "image" && artifact.format !== "file";
  if (isText && artifact.size <= LARGEST_EDITABLE_BYTES) return <TextPort {...props} artifact={artifact} />;
  return (
    <>
      <ReviewHeader
        message={message}
        facts={joinFacts(artifact.name, formatBytes(artifact.size), isText && "too large to edit here")}
      >
        <DownloadButton artifact={artifact} size="md" />
      </ReviewHeader>
      <ArtifactBody artifact={artifact} />
    </>
  );
}

function TablePort({
  part,
  artifact,
  message,
  work,
  sources,
  onChange,
}: PartReviewProps & { artifact: Artifact }): ReactNode {
  return (
    <Loaded query={useQuery(tableQuery(artifact))}>
      {(table) => (
        <TableReview
          message={message}
          name={artifact.name}
          table={table}
          sources={sources}
          declared={part.type.columns}
          edits={work.tables[part.key] ?? NO_EDITS}
          onChange={(edits) => onChange({ tables: { ...work.tables, [part.key]: edits } })}
        />
      )}
    </Loaded>
  );
}

function TextPort({ artifact, ...props }: PartReviewProps & { artifact: Artifact }): ReactNode {
  return <Loaded query={useQuery(textQuery(artifact))}>{(text) => <TextPart {...props} original={text} />}</Loaded>;
}

function TextPart({ part, original, message, work, onChange }: PartReviewProps & { original: string }): ReactNode {
  const { [part.key]: text = original, ...others } = work.texts;
  return (
    <TextReview
      part={part}
      message={message}
      original={original}
      text={text}
      onChange={(changed) => onChange({ texts: changed === original ? others : { ...others, [part.key]: changed } })}
    />
  );
}

const PictureEditor = lazy(() => import("./picture-editor.tsx"));

interface TextReviewProps {
  part: ReviewPart;
  message: string;
  original: string;
  text: string;
  onChange: (text: string) => void;
}

function TextReview({ part, message, original, text, onChange }: TextReviewProps): ReactNode {
  const [isEditing, setEditing] = useState(part.kind === "write");
  const { format } = part.kind === "port" ? part.artifact : part.type;
  const name = part.kind === "port" ? part.artifact.name : part.label;
  const facts =
    part.kind === "port"
      ? joinFacts(name, text !== original && "edited")
      : joinFacts(name, `for you to write, as ${format === "image" ? "SVG" : format}`, part.description);
  const shownAs = format === "markdown" || format === "json" || format === "html" ? format : "code";
  // Deleting the last picture must not swap the editor under the caret.
  const hasPictures = useMemo(
    () => [original, text].some((each) => picturesIn(each).length > 0),
    [original, isEditing],
  );

  return (
    <>
      <ReviewHeader message={message} facts={facts}>
        {part.kind === "port" && (
          <ResetButton value={text} original={original} isChanged={text !== original} onChange={onChange} />
        )}
        <Button icon={isEditing ? Eye : Pencil} onClick={() => setEditing(!isEditing)}>
          {isEditing ? "Preview" : "Edit"}
        </Button>
      </ReviewHeader>
      <div className="flex min-h-0 flex-1 flex-col border-t">
        {isEditing && hasPictures ? (
          <Suspense fallback={<Loading />}>
            <PictureEditor label={name} text={text} spellCheck={format === "markdown"} onChange={onChange} />
          </Suspense>
        ) : isEditing ? (
          <textarea
            aria-label={name}
            value={text}
            rows={8}
            spellCheck={format === "markdown"}
            onChange={(event) => onChange(event.target.value)}
            className="min-h-0 flex-auto resize-none px-4 py-3 font-mono text-sm -outline-offset-2"
          />
        ) : (
          <TextView text={text} format={shownAs} label={name} />
        )}
      </div>
    </>
  );
}

interface ReviewPort {
  port_id: string;
  type: DataType;
  artifact: Artifact;
}

/** One tab of a review: something that arrived on a port, or something that the reviewer writes. */
type ReviewPart = {
  id: string;
  /** Unlike `id`, it cannot be the name of an inherited property. */
  key: string;
  label: string;
  type: DataType;
} & ({ kind: "port"; artifact: Artifact } | { kind: "write"; description?: string; blank: string });

function reviewParts(ports: readonly ReviewPort[], writes: readonly ArtifactDef[]): ReviewPart[] {
  return [
    ...ports.map(
      ({ port_id: id, type, artifact }): ReviewPart => ({
        kind: "port",
        id,
        key: `port:${id}`,
        label: id,
        type,
        artifact,
      }),
    ),
    ...writes.map((def): ReviewPart => {
      const blank = writeCsv({ columns: def.columns?.map(({ name }) => name) ?? [], rows: [] }, "\n");
      const { id, title, description } = def;
      return { kind: "write", id, key: `write:${id}`, label: title || id, type: def, description, blank };
    }),
  ];
}

async function textToSend(part: ReviewPart, work: ReviewWork, queries: QueryClient): Promise<string | undefined> {
  if (part.kind === "write") return work.texts[part.key] ?? part.blank;
  const edits = work.tables[part.key];
  if (!edits || !isEdited(edits)) return work.texts[part.key];
  return writeCsv(applyEdits(await queries.fetchQuery(tableQuery(part.artifact)), edits));
}

/** The text of everything written and of each edited port. An untouched port goes on as it is, without a trip. */
async function artifactsToSend(
  parts: ReviewPart[],
  work: ReviewWork,
  queries: QueryClient,
): Promise<Record<string, string>> {
  const texts = await Promise.all(
    parts.map(async (part) => ({ id: part.id, text: await textToSend(part, work, queries) })),
  );
  return Object.fromEntries(texts.flatMap(({ id, text }) => (text === undefined ? [] : [[id, text]])));
}
