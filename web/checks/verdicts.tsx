import { Link } from "@tanstack/react-router";
import { clsx } from "clsx";
import { CircleAlert, CircleCheck, CircleDashed, CircleSlash, CircleX } from "lucide-react";
import type { ReactNode } from "react";
import { CHECK_WORDS, type Check } from "../../shared/app/example.ts";
import type { CheckResult, Verdict } from "../../shared/checks/check-run.ts";
import { isAbout } from "../../shared/checks/compare-results.ts";
import { valueAsText } from "../../shared/language/values.ts";
import { useApp } from "../api/app.ts";
import { Badge } from "../ui/badge.tsx";
import { Spinner } from "../ui/spinner.tsx";

export interface SideResult {
  label: string;
  result: CheckResult | undefined;
}

/** Each check of an example, and how it came out on each side. */
export function Verdicts({ checks, sides }: { checks: Check[]; sides: SideResult[] }): ReactNode {
  return (
    <div className="overflow-hidden rounded-lg border">
      <table
        aria-label="Checks"
        className="w-full table-fixed text-left [&_tr>*]:wrap-anywhere [&_tr>*]:px-3.5 [&_tr>*]:py-2 [&_tr]:align-top"
      >
        <thead className="bg-subtle">
          <tr className="*:font-semibold">
            <th>Check</th>
            {sides.map(({ label }) => (
              <th key={label}>{label}</th>
            ))}
          </tr>
        </thead>
        <tbody className="*:border-t">
          <tr>
            <th scope="row" className="font-normal">
              The run completes
            </th>
            {sides.map(({ label, result }) => (
              <td key={label}>{result ? <RunOutcome result={result} /> : <NotRun />}</td>
            ))}
          </tr>
          {checks.map(({ uid, artifact, kind, value }) => (
            <tr key={uid}>
              <th scope="row" className="font-normal">
                <code className="text-sm">{artifact}</code> {CHECK_WORDS[kind]}{" "}
                <span className="line-clamp-4 whitespace-pre-wrap font-medium">{valueAsText(value)}</span>
              </th>
              {sides.map(({ label, result }) => (
                <td key={label}>
                  <VerdictCell verdict={result?.checks.find((each) => isAbout(each, { uid, artifact, kind, value }))} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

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

function NotRun(): ReactNode {
  return <span className="text-muted">Not run</span>;
}

function RunOutcome({ result: { status, error, execution_id, reused_stages } }: { result: CheckResult }): ReactNode {
  const { id } = useApp();
  return (
    <div className="flex flex-col items-start">
      <ResultStatus
        status={(status === "failed" || status === "could_not_run") && error === null ? "passed" : status}
      />
      {error && <p className="text-sm">{error}</p>}
      {reused_stages.length > 0 && <p className="text-muted text-sm">Reused: {reused_stages.join(", ")}</p>}
      {execution_id && (
        <Link to="/apps/$appId/runs/$runId" params={{ appId: id, runId: execution_id }} className="link text-sm">
          Open the run
        </Link>
      )}
    </div>
  );
}

function VerdictCell({ verdict }: { verdict: Verdict | undefined }): ReactNode {
  if (!verdict) return <NotRun />;
  return (
    <>
      <span className="flex flex-wrap items-center gap-x-2">
        <ResultStatus status={verdict.could_not_run ? "could_not_run" : verdict.passed ? "passed" : "failed"} />
        {verdict.model_graded && <Badge tone="accent">model-graded</Badge>}
      </span>
      {verdict.reason && <p className="text-sm">{verdict.reason}</p>}
    </>
  );
}
