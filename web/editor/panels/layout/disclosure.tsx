import { clsx } from "clsx";
import { ChevronRight } from "lucide-react";
import { type MouseEvent, type ReactNode, useState } from "react";
import { flushSync } from "react-dom";
import { useIsPassedOver, useIsSought, useProblemsAt } from "../subject.ts";
import { ProblemSign } from "./spot.tsx";

interface DisclosureProps {
  label: string;
  /** The spots inside it. It opens when one of them is asked for. */
  spots: readonly string[];
  summary: ReactNode;
  children: ReactNode;
}

function Disclosure({
  label,
  spots,
  summary,
  looks,
  children,
}: DisclosureProps & { looks: { summary: string; content: string } }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  if (useIsSought(spots) && !isOpen) setOpen(true);
  if (useIsPassedOver() && isOpen) setOpen(false);

  function toggle({ currentTarget }: MouseEvent): void {
    flushSync(() => setOpen(!isOpen));
    if (!isOpen) currentTarget.parentElement?.scrollIntoView({ block: "nearest" });
  }

  return (
    <fieldset aria-label={label} className="min-w-0">
      <button
        type="button"
        aria-expanded={isOpen}
        onClick={toggle}
        className={clsx("group w-full text-left -outline-offset-2 hover:bg-subtle", looks.summary)}
      >
        {summary}
      </button>
      {isOpen && <div className={clsx("flex flex-col gap-3.5", looks.content)}>{children}</div>}
    </fieldset>
  );
}

/** A line of the panel that says how some settings stand, and opens to change them. */
export function Row({ summary, ...row }: DisclosureProps): ReactNode {
  const problems = useProblemsAt(row.spots);
  return (
    <div className="border-b">
      <Disclosure
        {...row}
        looks={{ summary: "flex h-11.25 items-center gap-2 px-4", content: "px-4 pt-1 pb-4" }}
        summary={
          <>
            <span className="shrink-0 font-semibold text-sm">{row.label}</span>
            <ProblemSign problems={problems} />
            <span className="flex-1 truncate text-right text-muted">{summary}</span>
            <ChevronRight size={14} className="transition-transform group-aria-expanded:rotate-90" />
          </>
        }
      />
    </div>
  );
}

interface CardProps extends DisclosureProps {
  /** A button in the top right corner. */
  action?: ReactNode;
}

/** A port, an artifact or a field, which opens to be changed. */
export function Card({ action, ...card }: CardProps): ReactNode {
  return (
    <div className="relative rounded-md border border-line-strong bg-surface">
      <Disclosure
        {...card}
        looks={{
          summary: clsx("flex flex-col gap-1.5 rounded-md px-2.5 py-1.75", action && "pr-8"),
          content: "border-t p-2.5",
        }}
      />
      <div className="absolute top-1 right-1 flex">{action}</div>
    </div>
  );
}
