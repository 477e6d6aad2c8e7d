import type { Interpreter } from "./interpreter.ts";
import type { InterpreterPool } from "./interpreter-pool.ts";
import type { SandboxSession, ScriptValue } from "./sandbox.ts";

export function openSession(pool: InterpreterPool): SandboxSession {
  const idle = new Map<string, Interpreter[]>();
  let closed = false;

  return {
    async run(request, rights): Promise<ScriptValue> {
      const key = `${request.language}:${rights}`;
      const alive = idle.get(key)?.filter((interpreter) => interpreter.alive) ?? [];
      idle.set(key, alive);
      const interpreter = alive.pop() ?? pool.take(request.language);
      try {
        return await interpreter.run(request);
      } finally {
        if (closed) interpreter.kill();
        else idle.get(key)?.push(interpreter);
        pool.replenish(request.language);
      }
    },

    close(): void {
      closed = true;
      for (const interpreter of [...idle.values()].flat()) interpreter.kill();
      idle.clear();
    },
  };
}
