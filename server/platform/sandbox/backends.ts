import type { ScriptLanguage } from "../../../shared/app/stage.ts";
import { StartupError } from "../config/index.ts";
import { Interpreter } from "./interpreter.ts";
import {
  bubblewrap,
  identities,
  type Jail,
  jailedLaunch,
  type Launch,
  nodeProgram,
  type Program,
  pythonPrograms,
  quickJsProgram,
  unshare,
} from "./launch.ts";

export type BackendName = "bubblewrap" | "unshare" | "quickjs" | "none";
export type BackendChoice = BackendName | "auto";

export interface Backend {
  name: BackendName;
  launches: { node: Launch; python?: Launch };
  notes: string[];
}

type Confine = (program: Program) => Launch;

const BEST_FIRST: BackendName[] = ["bubblewrap", "unshare", "quickjs"];

const NEEDS_PYTHON = "No Python 3.9 or later runs in the sandbox. Install python3 and restart Stagecraft.";
const NEEDS_JAIL =
  "Scripts run in QuickJS, which has plain JavaScript only. For Python and Node's built-in modules, run Stagecraft " +
  "on Linux with bubblewrap installed (apt install bubblewrap) and STAGECRAFT_SANDBOX set to auto.";
const UNCONFINED =
  "STAGECRAFT_SANDBOX is none: a script can read this server's files and reach its network. " +
  "Use it only if you trust everyone who can edit an App.";

export async function chooseBackend(choice: BackendChoice, memoryMb: number): Promise<Backend> {
  const failures: string[] = [];
  for (const name of choice === "auto" ? BEST_FIRST : [choice]) {
    const backend = await tryBackend(name, memoryMb);
    if (typeof backend === "string") failures.push(`${name} failed its self-test. ${backend}`);
    // The two jails are equally good, so the first one's failure matters only when both failed.
    else return name === "quickjs" ? { ...backend, notes: [...backend.notes, ...failures] } : backend;
  }
  const remedy =
    choice === "auto" ? "Run npm run build and start again." : "Mend that, or set STAGECRAFT_SANDBOX=auto.";
  throw new StartupError(`Scripts have nowhere to run. ${failures.join(" ")} ${remedy}`);
}

/** Resolves to the back end, or to the reason why it does not work here. */
async function tryBackend(name: BackendName, memoryMb: number): Promise<Backend | string> {
  const unconfined: Confine = ({ command }) => ({ command, memoryMb });
  switch (name) {
    case "bubblewrap":
      return tryJail(name, bubblewrap, memoryMb);
    case "unshare":
      return tryJail(name, unshare, memoryMb);
    case "none":
      return tryInterpreters(name, unconfined, memoryMb, [UNCONFINED]);
    case "quickjs": {
      const node = unconfined(quickJsProgram(memoryMb));
      return (await selfTest("node", node)) ?? { name, launches: { node }, notes: [NEEDS_JAIL] };
    }
  }
}

async function tryJail(name: BackendName, jail: Jail, memoryMb: number): Promise<Backend | string> {
  let outcome: Backend | string = "It needs Linux.";
  if (process.platform !== "linux") return outcome;
  for (const identity of identities()) {
    outcome = await tryInterpreters(name, (program) => jailedLaunch(jail, identity, program, memoryMb), memoryMb);
    if (typeof outcome !== "string") break;
  }
  return outcome;
}

async function tryInterpreters(
  name: BackendName,
  confine: Confine,
  memoryMb: number,
  notes: string[] = [],
): Promise<Backend | string> {
  const node = confine(await nodeProgram(memoryMb));
  const failure = await selfTest("node", node);
  if (failure) return failure;
  for await (const program of pythonPrograms()) {
    const python = confine(program);
    if (!(await selfTest("python", python))) return { name, launches: { node, python }, notes };
  }
  return { name, launches: { node }, notes: [...notes, NEEDS_PYTHON] };
}

const PATIENCE_MS = 30_000;

const PROBES: Record<ScriptLanguage, string> = {
  node: "export default (ctx) => ctx.input.half * 2;",
  python: "def main(ctx):\n    return ctx.input['half'] * 2",
};

/** Runs a script from end to end. Resolves to what went wrong, if anything did. */
export async function selfTest(language: ScriptLanguage, launch: Launch): Promise<string | undefined> {
  let interpreter: Interpreter | undefined;
  try {
    interpreter = new Interpreter(launch);
    const value = await interpreter.run({
      language,
      code: PROBES[language],
      input: { half: 21 },
      artifacts: {},
      signal: AbortSignal.timeout(PATIENCE_MS),
      call: async () => ({ error: "The self-test has no tools." }),
      print: () => {},
    });
    return value === 42 ? undefined : "It gave a wrong answer.";
  } catch (error) {
    return error instanceof Error ? error.message : String(error);
  } finally {
    interpreter?.process.kill();
  }
}
