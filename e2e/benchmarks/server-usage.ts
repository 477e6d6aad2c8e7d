import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { cpus } from "node:os";
import { promisify } from "node:util";
import { sql } from "kysely";
import type { Workspace } from "./workspace.ts";

/** The resident memory of a process and all that it started but Postgres, in MB. Pages that they share count once for each. */
export async function serverMemoryMb(root: number | undefined): Promise<number> {
  const { stdout } = await promisify(execFile)("ps", ["-A", "-o", "pid=,ppid=,rss=,comm="]);
  const processes = stdout
    .split("\n")
    .filter((line) => !line.includes("postgres"))
    .map((line) => line.trim().split(/\s+/).map(Number));
  const family = new Set([root]);
  for (const member of family) {
    for (const [pid, parent] of processes) if (parent === member) family.add(pid);
  }
  return processes.reduce((total, [pid, , kb = 0]) => total + (family.has(pid) ? kb : 0), 0) / 1024;
}

/** How long the main thread has run. Linux only. */
export async function serverCpuSeconds(pid: number | undefined): Promise<number> {
  return Number.parseInt(await readFile(`/proc/${pid}/schedstat`, "utf8"), 10) / 1e9;
}

/** Linux counts a process's time in hundredths of a second. */
const TICK_MS = 10;

export interface CpuSplit {
  server: number;
  postgres: number;
  benchmark: number;
  /** On a quiet machine, the sandboxes. */
  other: number;
}

/** The fields of /proc/PID/stat from the third on, or none if the process has ended. */
function statOf(pid: number | string | undefined): number[] {
  try {
    return readFileSync(`/proc/${pid}/stat`, "utf8").replace(/.*\) /, "").split(" ").map(Number);
  } catch {
    return [];
  }
}

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** Processor time so far, in ms. Postgres's includes the connections that have closed. Linux only. */
export function cpuSplit(serverPid: number | undefined, postmasterPid: number): CpuSplit {
  const backends = readdirSync("/proc")
    .map(statOf)
    .filter(([, parent]) => parent === postmasterPid);
  const postgres = sum([statOf(postmasterPid), ...backends].flatMap((stat) => stat.slice(11, 15))) * TICK_MS;
  const server = sum(statOf(serverPid).slice(11, 13)) * TICK_MS;
  const benchmark = sum(statOf(process.pid).slice(11, 13)) * TICK_MS;
  const machine = sum(cpus().map(({ times }) => times.user + times.nice + times.sys));
  return { server, postgres, benchmark, other: machine - server - postgres - benchmark };
}

export function parentOf(pid: number): number {
  return statOf(pid)[1] ?? 0;
}

/** The processor time that the server and Postgres take during `work`, in ms, divided by `times`. */
export async function cpuMsOf(
  { db, pid }: Workspace["server"],
  times: number,
  work: () => Promise<unknown>,
): Promise<Pick<CpuSplit, "server" | "postgres">> {
  const { rows } = await sql<{ pid: number }>`select pg_backend_pid() as pid`.execute(db);
  const postmaster = parentOf(rows[0]?.pid ?? 0);
  const before = cpuSplit(pid(), postmaster);
  await work();
  const after = cpuSplit(pid(), postmaster);
  const each = (part: keyof CpuSplit): number => Number(((after[part] - before[part]) / times).toFixed(1));
  return { server: each("server"), postgres: each("postgres") };
}
