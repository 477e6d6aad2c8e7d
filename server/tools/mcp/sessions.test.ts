import { expect, onTestFinished, test, vi } from "vitest";
import { McpConnection } from "./connection.ts";
import { McpSessions } from "./sessions.ts";

test("a session keeps its state while its run needs it, however long it waits and however many others do", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const sessions = new McpSessions();
  let isAtWork = true;
  const open = async () => new McpConnection({ transport: "http", url: "http://127.0.0.1/unused", fetch });
  const connectionOf = (run: string) =>
    sessions.use(
      run,
      open,
      async (connection) => connection,
      async () => isAtWork,
    );

  const first = await connectionOf("first");
  for (let other = 0; other < 20; other++) await connectionOf(`other ${other}`);
  await vi.advanceTimersByTimeAsync(10 * 60_000);
  expect(await connectionOf("first")).toBe(first);

  isAtWork = false;
  await vi.advanceTimersByTimeAsync(60_000);
  expect(await connectionOf("first")).not.toBe(first);
});
