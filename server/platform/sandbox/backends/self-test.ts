import type { ScriptLanguage } from "../../../../shared/app/stage.ts";
import { Interpreter } from "../interpreter.ts";
import type { Launch } from "./launch.ts";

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
    interpreter?.kill();
  }
}
