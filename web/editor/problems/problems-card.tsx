import { useNavigate } from "@tanstack/react-router";
import { clsx } from "clsx";
import { ChevronDown, ChevronUp, CircleAlert, TriangleAlert } from "lucide-react";
import { memo, type ReactNode, useState } from "react";
import type { Problem, ProblemPlace } from "../../../shared/app/problem.ts";
import { Button } from "../../ui/button.tsx";
import { formatCount, joinFacts } from "../../ui/quantities.ts";
import { useDraft } from "../draft/draft-context.ts";
import { useEditorState } from "../editor-store.ts";
import { type Selection, useSelect } from "../selection.ts";
import { Fixes } from "./fixes.tsx";
import { ProblemMessage } from "./problem-message.tsx";

const MOST_LISTED = 30;

/** The draft's errors, then its warnings. With warnings alone it starts folded, since they stop nothing. */
export function ProblemsCard(): ReactNode {
  const completing = useEditorState((state) => state.completing);
  // An empty canvas says for itself that it has no stages, and a tag that is being completed is not yet a fault.
  const problems = useDraft((state) => state.problems).filter(
    ({ code, place }) => code !== "no_stages" && (!completing || code !== "bad_syntax" || place.stage !== completing),
  );
  const [choice, setChoice] = useState<boolean>();
  if (problems.length === 0) return null;
  const errors = problems.filter(({ severity }) => severity === "error");
  const warnings = problems.filter(({ severity }) => severity === "warning");
  const isOpen = choice ?? errors.length > 0;
  const Chevron = isOpen ? ChevronDown : ChevronUp;
  return (
    <section
      aria-label="Problems"
      className={clsx("floating pointer-events-auto ml-auto min-w-0 p-1.5", isOpen && "w-140 max-w-full")}
    >
      <button
        type="button"
        aria-expanded={isOpen}
        onClick={() => setChoice(!isOpen)}
        className="flex h-6 w-full items-center gap-2 whitespace-nowrap rounded-md px-1.5 font-semibold"
      >
        {errors.length > 0 ? (
          <CircleAlert size={15} className="text-danger" />
        ) : (
          <TriangleAlert size={15} className="text-warning" />
        )}
        <span aria-live="polite" className="flex-1 text-left">
          {joinFacts(
            errors.length > 0 && formatCount(errors.length, "problem"),
            warnings.length > 0 && formatCount(warnings.length, "warning"),
          )}
        </span>
        <Chevron size={14} className="text-muted" />
      </button>
      {isOpen && (
        <ul className="max-h-36 overflow-y-auto">
          {[...errors, ...warnings].slice(0, MOST_LISTED).map((problem, index) => {
            const key = `${index}`;
            return <ProblemRow key={key} problem={problem} />;
          })}
          {problems.length > MOST_LISTED && (
            <li className="p-1.5 text-muted">And {problems.length - MOST_LISTED} more.</li>
          )}
        </ul>
      )}
    </section>
  );
}

export const ProblemRow = memo(function ProblemRow({ problem }: { problem: Problem }): ReactNode {
  const select = useSelect();
  const navigate = useNavigate({ from: "/apps/$appId/design" });
  const { place, fix, severity } = problem;
  return (
    <li className="flex items-center gap-2 rounded-md pr-1.5 hover:bg-subtle">
      <button
        type="button"
        onClick={() =>
          place.example
            ? navigate({ to: "/apps/$appId/checks", search: { example: place.example } })
            : select(selectionAt(place))
        }
        className="wrap-anywhere min-w-0 flex-1 rounded-md px-1.5 py-1.5 text-left -outline-offset-2"
      >
        {severity === "warning" && (
          <TriangleAlert size={13} role="img" aria-label="Warning:" className="-mt-0.5 mr-1.5 inline text-warning" />
        )}
        <ProblemMessage problem={problem} />
      </button>
      {fix && (
        <Fixes fix={fix}>
          {(label, apply) => (
            <Button onClick={apply} className="my-0.5 h-auto! min-h-7.5 max-w-48 py-1">
              {/* Nobody should share something without reading with whom. */}
              <span className={fix.kind === "share" ? "wrap-anywhere whitespace-normal" : "truncate"}>{label}</span>
            </Button>
          )}
        </Fixes>
      )}
    </li>
  );
});

function selectionAt({ stage, ...focus }: ProblemPlace): Selection {
  if (stage) return { ...focus, kind: "stage", uid: stage };
  return { ...focus, kind: focus.field ? "form" : "app" };
}
