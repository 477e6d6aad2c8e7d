import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { runStagecraft } from "../../../e2e/support/stagecraft-process.ts";
import manifest from "../../../package.json" with { type: "json" };
import { createApiClient } from "../http/testing/api-client.ts";
import { startTestServer } from "../http/testing/test-server.ts";

const server = await startTestServer({}, { worker: false });
const { env } = server;
afterAll(server.close);

test("an account made on the command line gets a password by its link, and a token that works", async () => {
  const added = await runStagecraft(["users", "add", "Ops@example.com", "--role", "admin"], {
    ...env,
    STAGECRAFT_URL: server.url,
  });
  expect(added.stdout).toMatch(new RegExp(`^${server.url}/set-password\\?token=\\S+\n$`));

  const [reset, created] = await Promise.all([
    runStagecraft(["users", "reset", "ops@example.com"], env),
    runStagecraft(["tokens", "create", "ops@example.com"], env),
  ]);

  const token = new URL(reset.stdout).searchParams.get("token") ?? "";
  await server.anonymous.trpc.accounts.setPassword.mutate({ token, password: "a long password" });
  expect(created.stdout).toMatch(/^\S+\n$/);
  const client = createApiClient(server.url, { authorization: `Bearer ${created.stdout.trim()}` });
  expect((await client.trpc.accounts.session.query()).actor).toMatchObject({ email: "ops@example.com", role: "admin" });
});

test("--version prints the release", async () => {
  expect(await runStagecraft(["--version"], {})).toMatchObject({ code: 0, stdout: `${manifest.version}\n` });
});

describe.concurrent("a command stops, naming the cause without a stack,", () => {
  test.each([
    ["on a port in use", ["start"], { PORT: new URL(server.url).port }, /Port \d+ is already in use.*PORT/],
    [
      "on another secret",
      ["worker"],
      { STAGECRAFT_SECRET: "another" },
      /STAGECRAFT_SECRET does not match the database/,
    ],
    [
      "on a missing database",
      ["start"],
      { DATABASE_URL: new URL("absent", env.DATABASE_URL).href },
      /DATABASE_URL.*"absent" does not exist/,
    ],
    ["on an unknown account", ["tokens", "create", "nobody@example.com"], {}, /no account for nobody@example.com/],
    ["on an unknown role", ["users", "add", "a@example.com", "--role", "owner"], {}, /admin or member/],
    ["on an unknown option", ["start", "--port=1"], {}, /no option --port/],
  ])("%s", async (_title, args, overrides, cause) => {
    const { code, stderr } = await runStagecraft(args, { ...env, ...overrides });
    expect(stderr).toMatch(cause);
    expect(stderr).not.toContain("    at ");
    expect(code).toBe(1);
  });

  test("on a bad setting in .env", async () => {
    const folder = await mkdtemp(join(tmpdir(), "stagecraft-env-"));
    await writeFile(join(folder, ".env"), "STAGECRAFT_CONCURRENCY=lots\n");
    const { stderr } = await runStagecraft(["start"], env, folder);
    await rm(folder, { recursive: true });
    expect(stderr).toBe("The setting STAGECRAFT_CONCURRENCY must be a whole number from 1 to 10000.\n");
  });
});
