import { clsx } from "clsx";
import { CircleAlert } from "lucide-react";
import { createContext, type ReactNode, use, useId } from "react";

interface ControlProps {
  id?: string;
  "aria-labelledby"?: string;
  "aria-describedby"?: string;
  "aria-invalid"?: true;
}

const LabelledContext = createContext<ControlProps>({});

/** The props that tie a control to the `Labelled` around it. Input, Textarea and Select spread them already. */
export function useLabelled(): ControlProps {
  return use(LabelledContext);
}

interface LabelledProps {
  label: ReactNode;
  hint?: ReactNode;
  error?: ReactNode;
  /** Shown at the far end of the label's line. */
  aside?: ReactNode;
  className?: string;
  children: ReactNode;
}

export function Labelled({ label, hint, error, aside, className, children }: LabelledProps): ReactNode {
  const id = useId();
  const control: ControlProps = {
    id,
    "aria-labelledby": `${id}-label`,
    "aria-describedby": [error && `${id}-error`, hint && `${id}-hint`].filter(Boolean).join(" ") || undefined,
    "aria-invalid": error ? true : undefined,
  };
  return (
    <div className={clsx("flex min-w-0 flex-col gap-1.5", className)}>
      <div className="flex items-center justify-between gap-2 text-sm">
        <label id={`${id}-label`} htmlFor={id} className="font-semibold">
          {label}
        </label>
        {aside && <span className="text-muted">{aside}</span>}
      </div>
      <LabelledContext value={control}>{children}</LabelledContext>
      {error && (
        <div id={`${id}-error`} role="alert" className="flex gap-1.5 text-danger text-sm">
          <CircleAlert size={13} className="mt-0.5" />
          <div className="wrap-anywhere min-w-0">{error}</div>
        </div>
      )}
      {hint && (
        <div id={`${id}-hint`} className="text-muted text-sm">
          {hint}
        </div>
      )}
    </div>
  );
}
