import type { ScriptLanguage } from "../../../../shared/app/stage.ts";
import type { ScriptRequest } from "../interpreter.ts";

/** A request whose one tool, `echo`, answers with its arguments. */
export function scriptRequest(language: ScriptLanguage, code: string, rest?: Partial<ScriptRequest>): ScriptRequest {
  return {
    language,
    code,
    input: {},
    artifacts: {},
    signal: new AbortController().signal,
    call: async (tool, args) => (tool === "echo" ? { value: args } : { error: `There is no tool named ${tool}.` }),
    print: () => {},
    ...rest,
  };
}
