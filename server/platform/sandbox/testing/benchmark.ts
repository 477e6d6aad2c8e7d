import { pino } from "pino";
import { createSandbox } from "../create-sandbox.ts";
import { scriptRequest } from "./script-request.ts";

const ROUNDS = 500;
const EMPTY_SCRIPTS = { node: "export default () => 1;", python: "def main(ctx): return 1" };

for (const backend of ["bubblewrap", "unshare", "quickjs"] as const) {
  const sandbox = await createSandbox({ backend, log: pino({ level: "silent" }) });
  const session = sandbox.session();
  for (const language of sandbox.status.languages) {
    const times: number[] = [];
    while (times.length <= ROUNDS) {
      const start = performance.now();
      await session.run(scriptRequest(language, EMPTY_SCRIPTS[language]), "");
      times.push(performance.now() - start);
    }
    const cold = times.shift();
    const warm = times.sort((a, b) => a - b)[ROUNDS / 2];
    console.log(`${backend} ${language}: cold ${cold?.toFixed(0)} ms, warm median ${warm?.toFixed(2)} ms`);
  }
  await sandbox.close();
}
