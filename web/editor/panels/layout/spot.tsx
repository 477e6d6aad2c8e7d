import { clsx } from "clsx";
import { CircleAlert, TriangleAlert } from "lucide-react";
import { type ComponentProps, type FormEvent, type ReactNode, use, useEffect, useRef } from "react";
import type { Problem } from "../../../../shared/app/problem.ts";
import { isError } from "../../../../shared/app/validator.ts";
import { Labelled } from "../../../ui/labelled.tsx";
import { usePresence, useSetPresence } from "../../draft/draft-context.ts";
import type { Peer, PresenceState } from "../../draft/presence-store.ts";
import { useEditorStore } from "../../editor-store.ts";
import { Fixes } from "../../problems/fixes.tsx";
import { ProblemMessage } from "../../problems/problem-message.tsx";
import { SubjectContext, useIsSought, useProblemsAt } from "../subject.ts";

interface SpotProps {
  /** A setting's key, or the uid of a port or an artifact. */
  name: string;
  /** Other keys whose problems it shows. */
  also?: readonly string[];
  className?: string;
  children?: ReactNode;
}

/** A place in the panel. It shows its problems and who is typing in it, and takes the focus when it is asked for. */
export function Spot({ name, also = [], className, children }: SpotProps): ReactNode {
  const { uid } = use(SubjectContext);
  const problems = useProblemsAt([name, ...also]);
  const isSought = useIsSought([name, ...also]);
  const store = useEditorStore();
  const setPresence = useSetPresence();
  const root = useRef<HTMLDivElement>(null);

  useEffect(() => {
    if (!isSought || !root.current) return;
    focusWithin(root.current);
    store.setState({ focus: {} });
  }, [isSought, store]);

  function announceTyping({ target }: FormEvent): void {
    if (target instanceof Element && target.closest("[data-typing]")) setPresence({ typing: { uid, key: name } });
  }

  return (
    // Captured, so that of nested spots the innermost has the last word.
    <div
      ref={root}
      onInputCapture={announceTyping}
      className={clsx("group/spot flex min-w-0 flex-col gap-1.5", className)}
    >
      {children}
      <TypingNote uid={uid} spot={name} />
      {problems.map((problem) => (
        <ProblemNote key={problem.path + problem.message} problem={problem} />
      ))}
    </div>
  );
}

function focusWithin(spot: HTMLElement): void {
  const control =
    spot.querySelector<HTMLElement>("[data-typing]") ??
    spot.querySelector<HTMLElement>("input, select, button:not([aria-expanded=true])");
  spot.scrollIntoView({ block: "nearest" });
  control?.focus();
  if (control instanceof HTMLInputElement) control.select();
}

/** One labelled control, for the setting whose key is `name`. */
export function Setting({
  name,
  also,
  className,
  ...labelled
}: ComponentProps<typeof Spot> & ComponentProps<typeof Labelled>): ReactNode {
  return (
    <Spot name={name} also={also} className={className}>
      <Labelled {...labelled} />
    </Spot>
  );
}

function ProblemNote({ problem }: { problem: Problem }): ReactNode {
  const { fix } = problem;
  return (
    // A tag that is being completed is not yet a fault.
    <div className="flex gap-1.5 text-muted text-sm group-has-[.cm-tooltip]/spot:hidden">
      <span className="mt-0.5">
        <ProblemSign problems={[problem]} />
      </span>
      <p className="wrap-anywhere min-w-0">
        <ProblemMessage problem={problem} />{" "}
        {fix && (
          <Fixes fix={fix}>
            {(label, apply) => (
              <button type="button" className="link not-last:mr-2.5" onClick={apply}>
                {label}
              </button>
            )}
          </Fixes>
        )}
      </p>
    </div>
  );
}

/** The mark of the worst of some problems. */
export function ProblemSign({ problems }: { problems: readonly Problem[] }): ReactNode {
  if (problems.length === 0) return null;
  return problems.some(isError) ? (
    <CircleAlert size={13} role="img" aria-label="Problem" className="text-danger" />
  ) : (
    <TriangleAlert size={13} role="img" aria-label="Warning" className="text-warning" />
  );
}

/** Names whoever else is typing in a spot. */
function TypingNote({ uid, spot }: { uid: string; spot: string }): ReactNode {
  const typistIn = ({ peers }: PresenceState): Peer | undefined =>
    peers.find(({ typing }) => typing?.uid === uid && typing.key === spot);
  const name = usePresence((state) => typistIn(state)?.user.name);
  const color = usePresence((state) => typistIn(state)?.color);
  if (!name) return null;
  return (
    <span
      style={{ background: color }}
      className="self-start rounded-full px-2 py-px font-semibold text-on-person text-xs"
    >
      {name} is typing here
    </span>
  );
}
