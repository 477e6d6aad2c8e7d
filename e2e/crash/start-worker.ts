import { onTestFinished } from "vitest";
import type { Environment } from "../../server/platform/config/settings.ts";
import { type StagecraftProcess, spawnStagecraft } from "../support/stagecraft-process.ts";

/** A worker in a process of its own, which is killed when the test ends. */
export async function startWorker(env: Environment): Promise<StagecraftProcess> {
  const worker = await spawnStagecraft(["worker"], env);
  onTestFinished(async () => void (await worker.stop("SIGKILL")));
  return worker;
}
