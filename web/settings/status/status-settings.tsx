import { useQuery } from "@tanstack/react-query";
import { Check, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { type Outputs, useTRPC } from "../../api/trpc.ts";
import { Badge } from "../../ui/badge.tsx";
import { Loaded } from "../../ui/loading.tsx";
import { describeMoment } from "../../ui/moment.tsx";
import { Notice } from "../../ui/notice.tsx";
import { formatBytes, formatCount, formatDuration, joinFacts } from "../../ui/quantities.ts";
import { Section } from "../../ui/section.tsx";

const REFRESH_MS = 3000;

export function StatusSettings(): ReactNode {
  const status = useQuery({ ...useTRPC().operations.status.queryOptions(), refetchInterval: REFRESH_MS });
  return (
    <Loaded query={status}>
      {({ workers, queue, pending_gates, database }) => (
        <>
          {status.isError && (
            <Notice tone="danger" title="The server is not answering">
              This is what it last said.
            </Notice>
          )}
          <WorkersSection workers={workers} />
          <QueueSection queue={queue} pendingGates={pending_gates} />
          <DatabaseSection {...database} />
        </>
      )}
    </Loaded>
  );
}

type Worker = Outputs["operations"]["status"]["workers"][number];

function WorkersSection({ workers }: { workers: Worker[] }): ReactNode {
  return (
    <Section title="Workers" description="The processes that carry out runs, chats and deliveries.">
      {!workers.some(({ is_answering }) => is_answering) && (
        <Notice tone="danger" title="No worker is running">
          Runs, chats and schedules wait until one is. Start one with <code>stagecraft worker</code>.
        </Notice>
      )}
      {workers.length > 0 && (
        <ul className="divide-y rounded-lg border">
          {workers.map((worker) => (
            <WorkerRow key={worker.id} {...worker} />
          ))}
        </ul>
      )}
    </Section>
  );
}

type Task = Outputs["operations"]["status"]["queue"][number];

const LONG_WAIT_MS = 30_000;

const TASK_NAMES: Record<string, string> = {
  advance_run: "Runs",
  answer_chat: "Chats",
  advance_check_run: "Checks",
  grade_check_case: "Grading of checks",
  send_webhooks: "Webhooks to prepare",
  deliver_webhook: "Webhook deliveries",
  email_notice: "Emails of notices",
  email_gate: "Emails to reviewers",
  email_results: "Emails of results",
};

const COLUMNS = [
  ["running", "Running"],
  ["due", "Queued"],
  ["later", "For later"],
  ["given_up", "Given up"],
] as const;

function QueueSection({ queue, pendingGates }: { queue: Task[]; pendingGates: number }): ReactNode {
  const waitMs = Math.max(0, ...queue.map(({ longest_wait_ms }) => longest_wait_ms));
  return (
    <Section title="Queue" description="A queued job needs only a free slot. One for later is a retry or a reminder.">
      {waitMs > LONG_WAIT_MS && (
        <Notice tone="warning" title={`The oldest job has been queued for ${formatDuration(waitMs)}`}>
          Start another worker, or raise <code>STAGECRAFT_CONCURRENCY</code>.
        </Notice>
      )}
      <div className="rounded-lg border">
        {queue.length > 0 ? <QueueTable queue={queue} /> : <p className="px-3.5 py-2.5">The queue is empty.</p>}
        {pendingGates > 0 && (
          <p className="border-t px-3.5 py-2.5 text-muted">
            {formatCount(pendingGates, "review or question waits", "reviews and questions wait")} for a person, which
            takes no slot.
          </p>
        )}
      </div>
    </Section>
  );
}

function DatabaseSection(database: Outputs["operations"]["status"]["database"]): ReactNode {
  const { version, bytes, connections, max_connections } = database;
  return (
    <Section
      title="Database"
      description={
        <>
          It holds the whole workspace, files included. Back it up with <code>stagecraft backup FILE</code>.
        </>
      }
    >
      <div className="rounded-lg border px-3.5 py-2.5">
        <p className="font-medium">PostgreSQL {version}</p>
        <p className="text-muted text-sm">
          {joinFacts(formatBytes(bytes), `${connections} of ${max_connections} connections in use`)}
        </p>
      </div>
    </Section>
  );
}

function WorkerRow({ host, pid, release, sandbox, concurrency, jobs, started_at, is_answering }: Worker): ReactNode {
  return (
    <li className="flex flex-wrap items-center gap-x-3 gap-y-1 px-3.5 py-2.5">
      <div className="min-w-48 flex-1">
        <p className="truncate font-medium">
          {host} <span className="font-normal text-muted">process {pid}</span>
        </p>
        <p className="text-muted text-sm">
          {joinFacts(`Version ${release}`, `sandbox: ${sandbox}`, `started ${describeMoment(started_at)}`)}
        </p>
      </div>
      <span className="text-muted tabular-nums">
        {jobs} of {concurrency} slots busy
      </span>
      {sandbox === "none" && (
        <Badge tone="warning" icon={TriangleAlert}>
          Scripts not isolated
        </Badge>
      )}
      <Badge tone={is_answering ? "success" : "danger"} icon={is_answering ? Check : TriangleAlert}>
        {is_answering ? "Up" : "Not answering"}
      </Badge>
    </li>
  );
}

function QueueTable({ queue }: { queue: Task[] }): ReactNode {
  return (
    <table className="w-full text-right tabular-nums">
      <thead className="text-muted text-sm">
        <tr className="*:py-2 *:pr-3.5 *:font-medium">
          <th className="pl-3.5 text-left">Jobs</th>
          {COLUMNS.map(([key, label]) => (
            <th key={key}>{label}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {queue.map((row) => (
          <tr key={row.task} className="border-t *:py-2 *:pr-3.5">
            <th scope="row" className="pl-3.5 text-left font-medium">
              {TASK_NAMES[row.task] ?? row.task.replaceAll("_", " ")}
            </th>
            {COLUMNS.map(([key]) => (
              <td key={key} className={row[key] === 0 ? "text-muted" : undefined}>
                {row[key].toLocaleString("en")}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
