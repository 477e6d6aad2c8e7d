import { setTimeout as sleep } from "node:timers/promises";
import { agent } from "../../server/kernel/testing/stages.ts";
import { RUN_NAMESPACE, type RunEvent } from "../../shared/run/events.ts";
import { Hold } from "../scripted-model/hold.ts";
import { percentile, until } from "./measure.ts";
import { inWorkspace } from "./workspace.ts";

const RUNS = 200;
const TOKENS = 200;
const TOKEN_MS = 50;

/** From the model server writing a token to a Socket.IO client reading it. Each run has a client of its own. */
export function measureStreaming() {
  return inWorkspace({ STAGECRAFT_CONCURRENCY: "512" }, async ({ runner, model }) => {
    const sentAt = new Map<string, number>();
    const delays: number[] = [];
    const streams: { token: string; hold: Hold }[][] = [];
    model.script(() => {
      const stream = Array.from({ length: TOKENS }, (_, n) => ({ token: `t${streams.length}.${n}`, hold: new Hold() }));
      streams.push(stream);
      return { text: stream.flatMap(({ token, hold }) => [hold, `${token} `]) };
    });

    let ended = 0;
    const receive = (event: RunEvent) => {
      if (event.type === "done") ended++;
      if (event.type !== "trace" || (event.kind !== "delta" && event.kind !== "reply")) return;
      for (const token of event.text.split(/\s+/)) {
        const at = sentAt.get(token);
        if (at !== undefined) delays.push(performance.now() - at);
        sentAt.delete(token);
      }
    };
    const app = await runner.save([agent("write")]);
    const sockets = [];
    for (let index = 0; index < RUNS; index++) {
      const [run, socket] = await Promise.all([runner.start(app), runner.client.socket(RUN_NAMESPACE)]);
      socket.on("events", ({ events }) => events.forEach(receive));
      await socket.emitWithAck("watch", { run_id: run.id, after: 0 });
      sockets.push(socket);
    }
    await until(() => streams.length === RUNS);

    const write = async (stream: (typeof streams)[number], index: number) => {
      // Real runs neither start nor end in step with each other.
      await sleep(index * 11);
      for (const { token, hold } of stream) {
        await hold.reached;
        sentAt.set(token, performance.now());
        hold.release();
        await sleep(TOKEN_MS);
      }
    };
    await Promise.all(streams.map(write));
    await until(() => ended === RUNS);
    for (const socket of sockets) socket.close();
    return {
      runs: RUNS,
      tokens_per_second_each: 1000 / TOKEN_MS,
      tokens_received: delays.length,
      median_ms: percentile(delays, 0.5),
      p95_ms: percentile(delays, 0.95),
    };
  });
}
