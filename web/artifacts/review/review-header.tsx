import type { ReactNode } from "react";
import { StageIcon } from "../../kinds/stage-icon.tsx";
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
