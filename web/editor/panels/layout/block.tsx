import { clsx } from "clsx";
import { Trash2 } from "lucide-react";
import { type ReactNode, useId } from "react";
import { Button } from "../../../ui/button.tsx";

interface BlockProps {
  title?: string;
  /** Shown at the far end of the title's line. */
  action?: ReactNode;
  children: ReactNode;
}

/** A part of the panel that is always open. */
export function Block({ title, action, children }: BlockProps): ReactNode {
  const id = useId();
  return (
    <section
      aria-labelledby={title && id}
      className={clsx("flex flex-col border-b px-4 pb-3.5", title ? "gap-1.5 pt-2.5" : "gap-3.5 pt-3.5")}
    >
      {title && (
        <div className="-mr-1.25 flex h-6 items-center justify-between">
          <h3 id={id} className="font-semibold text-sm">
            {title}
          </h3>
          {action}
        </div>
      )}
      {children}
    </section>
  );
}

export function Hint({ children }: { children: ReactNode }): ReactNode {
  return <p className="text-muted text-sm">{children}</p>;
}

interface PanelFrameProps {
  header: ReactNode;
  /** Stays in view below what scrolls. */
  footer?: ReactNode;
  children: ReactNode;
}

export function PanelFrame({ header, footer, children }: PanelFrameProps): ReactNode {
  return (
    <>
      <div className="shrink-0 border-b px-4 py-3.25">{header}</div>
      <div className="relative min-h-0 flex-1 overflow-y-auto pb-6">{children}</div>
      {footer}
    </>
  );
}

export function PanelTitle({ icon, children }: { icon: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className="flex h-7.5 items-center gap-2">
      {icon}
      <h2 className="truncate font-semibold text-md">{children}</h2>
    </div>
  );
}

/** Ends an open card. It asks nothing first, as undo brings everything back. */
export function RemoveButton({ name, onClick }: { name: string; onClick: () => void }): ReactNode {
  return (
    <Button
      variant="ghost"
      size="sm"
      icon={Trash2}
      aria-label={`Remove ${name}`}
      onClick={onClick}
      className="-m-1 self-end"
    >
      Remove
    </Button>
  );
}
