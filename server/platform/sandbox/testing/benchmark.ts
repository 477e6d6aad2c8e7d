import { readdirSync, readFileSync } from "node:fs";
import { pino } from "pino";
import { createSandbox } from "../sandbox.ts";
import { scriptRequest } from "./script-request.ts";

// The processor time of a run of ten tiny scripts, with 16 runs at once. Linux only.

const AT_ONCE = 16;
const SCRIPTS = [
  ["node", "node", 100, (n: number) => `export default (ctx) => ({ out: ctx.item + ${n} });`],
  ["node with an import", "node", 1, (n: number) => `import "node:os"; export default () => ({ out: ${n} });`],
  ["python", "python", 20, (n: number) => `def main(ctx): return {"out": ctx.item + ${n}}`],
] as const;

/** Of this process and all that it started, the ended ones included. */
function cpuMs(): { server: number; jails: number } {
  const stats = readdirSync("/proc").flatMap((pid) => {
    try {
      const fields = readFileSync(`/proc/${pid}/stat`, "utf8").replace(/.*\) /, "").split(" ").map(Number);
      return { pid: Number(pid), parent: fields[1], ticks: fields.slice(11, 15).reduce((sum, each) => sum + each) };
    } catch {
      return [];
    }
  });
  const family = stats.filter(({ pid }) => pid === process.pid);
  for (const { pid } of family) family.push(...stats.filter(({ parent }) => parent === pid));
  const { user, system } = process.cpuUsage();
  const server = (user + system) / 1000;
  return { server, jails: family.reduce((sum, { ticks }) => sum + ticks * 10, 0) - server };
}

for (const backend of ["bubblewrap", "unshare", "quickjs"] as const) {
  if (process.argv[2] && process.argv[2] !== backend) continue;
  const sandbox = await createSandbox({ backend, log: pino({ level: "silent" }) });
  for (const [name, language, rounds, codeOf] of SCRIPTS) {
    if (backend === "quickjs" && name !== "node") continue;
    // A jail that is ended takes its count with it, so those are measured on the clock, one at a time.
    const isKept = rounds > 1;
    const lane = async (count: number): Promise<void> => {
      for (let round = 0; round < count; round++) {
        const session = sandbox.session(name);
        for (let n = 0; n < 10; n++) await session.run(scriptRequest(language, codeOf(n), { item: round }), "");
        session.close();
      }
    };
    if (!isKept) {
      const started = performance.now();
      await lane(10);
      console.log(`${backend}, ${name}: ${((performance.now() - started) / 10).toFixed(0)} ms on the clock`);
      continue;
    }
    const load = (): Promise<unknown> => Promise.all(Array.from({ length: AT_ONCE }, () => lane(rounds)));
    await load();
    const before = cpuMs();
    await load();
    const after = cpuMs();
    const each = (part: keyof typeof after): string => ((after[part] - before[part]) / rounds / AT_ONCE).toFixed(1);
    console.log(`${backend}, ${name}: ${each("server")} ms in the server, ${each("jails")} ms in the jails`);
  }
  await sandbox.close();
}
