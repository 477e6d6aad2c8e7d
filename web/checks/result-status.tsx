import { clsx } from "clsx";
import { CircleAlert, CircleCheck, CircleDashed, CircleSlash, CircleX } from "lucide-react";
import type { ReactNode } from "react";
import type { CheckResult } from "../../shared/checks/check-run.ts";
import { Spinner } from "../ui/spinner.tsx";

const LOOKS = {
  pending: { Icon: CircleDashed, words: "Waiting", colour: "text-muted" },
  running: { Icon: Spinner, words: "Running", colour: "text-info" },
  passed: { Icon: CircleCheck, words: "Passed", colour: "text-success" },
  failed: { Icon: CircleX, words: "Failed", colour: "text-danger" },
  could_not_run: { Icon: CircleAlert, words: "Could not run", colour: "text-warning" },
  cancelled: { Icon: CircleSlash, words: "Cancelled", colour: "text-muted" },
};

/** `children` take the place of the status's own word. */
export function ResultStatus({ status, children }: { status: CheckResult["status"]; children?: ReactNode }): ReactNode {
  const { Icon, words, colour } = LOOKS[status];
  return (
    <span className={clsx("flex items-center gap-1.5 font-medium", colour)}>
      <Icon size={14} />
      {children || words}
    </span>
  );
}
