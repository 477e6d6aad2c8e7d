import { Redo2, Undo2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { StageIcon } from "../../kinds/stage-icon.tsx";
import { Button } from "../../ui/button.tsx";
import { WithPictures } from "../../ui/with-pictures.tsx";

interface ReviewHeaderProps {
  message: string;
  facts?: string;
  /** The controls at the far end. */
  children?: ReactNode;
}

export function ReviewHeader({ message, facts, children }: ReviewHeaderProps): ReactNode {
  return (
    <header className="flex shrink-0 flex-wrap items-center gap-2 px-4 py-3">
      <div className="flex min-w-0 flex-1 basis-72 items-center gap-2">
        <StageIcon kind="human" />
        <div className="wrap-anywhere min-w-0">
          <h2 className="max-h-[24vh] overflow-y-auto whitespace-pre-line font-semibold [&_img]:max-h-20">
            <WithPictures text={message} />
          </h2>
          <p role="status" className="text-muted">
            {facts}
          </p>
        </div>
      </div>
      {children && <div className="flex items-center gap-1.5 max-sm:w-full">{children}</div>}
    </header>
  );
}

interface ResetButtonProps<T> {
  value: T;
  original: T;
  isChanged: boolean;
  onChange: (value: T) => void;
}

/** Takes all edits back without asking, and then offers to restore them. */
export function ResetButton<T>({ value, original, isChanged, onChange }: ResetButtonProps<T>): ReactNode {
  const [discarded, setDiscarded] = useState<{ value: T }>();
  if (!isChanged && !discarded) return null;

  function toggle(): void {
    onChange(isChanged || !discarded ? original : discarded.value);
    setDiscarded(isChanged ? { value } : undefined);
  }

  return (
    <Button variant="ghost" icon={isChanged ? Undo2 : Redo2} onClick={toggle}>
      {isChanged ? "Reset" : "Restore edits"}
    </Button>
  );
}
