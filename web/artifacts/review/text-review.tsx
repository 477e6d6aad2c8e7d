import { Eye, Pencil } from "lucide-react";
import { lazy, type ReactNode, Suspense, useMemo, useState } from "react";
import { picturesIn } from "../../../shared/embedded-image.ts";
import { Button } from "../../ui/button.tsx";
import { Loading } from "../../ui/loading.tsx";
import { joinFacts } from "../../ui/quantities.ts";
import { TextView } from "../text-view.tsx";
import { ResetButton } from "./reset-button.tsx";
import { ReviewHeader } from "./review-header.tsx";
import type { ReviewPart } from "./review-parts.ts";

const PictureEditor = lazy(() => import("./picture-editor.tsx"));

interface TextReviewProps {
  part: ReviewPart;
  message: string;
  original: string;
  text: string;
  onChange: (text: string) => void;
}

export function TextReview({ part, message, original, text, onChange }: TextReviewProps): ReactNode {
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
