import { useQuery } from "@tanstack/react-query";
import { Eye, Pencil } from "lucide-react";
import { lazy, type ReactNode, Suspense, useMemo, useState } from "react";
import { picturesIn } from "../../../shared/embedded-image.ts";
import type { Artifact } from "../../../shared/run/run.ts";
import { Button } from "../../ui/button.tsx";
import { Loaded, Loading } from "../../ui/loading.tsx";
import { formatBytes, joinFacts } from "../../ui/quantities.ts";
import { ArtifactBody } from "../artifact-body.tsx";
import { tableQuery, textQuery } from "../artifact-queries.ts";
import { DownloadButton } from "../download-button.tsx";
import { TextView } from "../text-view.tsx";
import type { Sources } from "./beside-source.tsx";
import { BesideSource } from "./beside-source.tsx";
import { FailedItems } from "./failed-items.tsx";
import { ResetButton, ReviewHeader } from "./review-header.tsx";
import type { ReviewPart } from "./review-parts.ts";
import { NO_EDITS } from "./table-edits.ts";
import { TableReview } from "./table-review.tsx";
import type { ReviewWork } from "./use-review-work.ts";

/** A text box that holds more than this lags behind the keys. */
const LARGEST_EDITABLE_BYTES = 3_000_000;

interface PartReviewProps {
  part: ReviewPart;
  message: string;
  work: ReviewWork;
  sources: Sources;
  onChange: (changes: Partial<ReviewWork>) => void;
}

export function PartReview(props: PartReviewProps): ReactNode {
  const { part, sources } = props;
  if (part.kind === "port" && part.artifact.format === "csv") return <TablePort {...props} artifact={part.artifact} />;
  return (
    <BesideSource sources={sources}>
      {sources.failures.length > 0 && (
        <div className="pt-3">
          <FailedItems sources={sources} />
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
