import { readdir, readFile } from "node:fs/promises";
import { describe, expect, inject, onTestFinished, test } from "vitest";
import { createApiClient } from "../../server/entry/http/testing/api-client.ts";
import { startTestServer } from "../../server/entry/http/testing/test-server.ts";
import { Runner } from "../../server/kernel/testing/runner.ts";
import { cloneDatabase } from "../../server/platform/db/testing/test-postgres.ts";
import { runStagecraft } from "../support/stagecraft-process.ts";
import { factsSchema, OWNER, SAMPLES, sampleFiles } from "./sample.ts";

const releases = (await readdir(SAMPLES)).filter((name) => name !== "unfinished");

describe.each(releases)("what release %s wrote", (release) => {
  const files = sampleFiles(release);

  test("is restored and imported, reads as it did, and goes on", async () => {
    const facts = factsSchema.parse(JSON.parse(await readFile(files.facts, "utf8")));
    const env = { DATABASE_URL: await cloneDatabase(inject("postgresUrl")), STAGECRAFT_SECRET: "a later secret" };
    expect(await runStagecraft(["restore", files.backup], env)).toMatchObject({ code: 0, stderr: "" });
    const server = await startTestServer(env);
    onTestFinished(server.close);
    const owner = new Runner(createApiClient(server.url, { authorization: `Bearer ${facts.token}` }));

    await server.anonymous.trpc.accounts.signIn.mutate(OWNER);
    for (const [path, reply] of Object.entries(facts.replies)) {
      expect({ [path]: await owner.call("GET", path) }).toMatchObject({ [path]: reply });
    }
    await expect
      .poll(() => server.services.db.selectFrom("unindexed_runs").select("seq").execute(), { timeout: 30_000 })
      .toEqual([]);
    expect(await owner.call("GET", `/api/app-executions?q=${facts.waiting_run}`)).toMatchObject([
      { id: facts.waiting_run },
    ]);
    const run = await owner.answer(await owner.read({ id: facts.waiting_run }), "approved");
    expect(await owner.output(run, "last")).toBe("After the upgrade");

    const exported = JSON.parse(await readFile(files.export, "utf8"));
    const { id } = await owner.call("POST", "/api/apps", exported);
    const { format_version, ...kept } = exported;
    expect(await owner.call("GET", `/api/apps/${id}/export`)).toMatchObject(kept);
  });
});
