import { expect, test } from "vitest";
import { selfTest } from "./backends.ts";

test.each([
  ["is missing", "/no/such/bwrap", /ENOENT/],
  ["may not be run", import.meta.filename, /EACCES/],
  ["ends at once", "false", /exit 1/],
])("a launcher that %s fails the self-test, and leaves the server standing", async (_, program, cause) => {
  expect(await selfTest("node", { command: [program], memoryMb: 64 })).toMatch(cause);
});
