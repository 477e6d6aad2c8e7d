import type { KyselyPlugin } from "kysely";
import { expect, test } from "vitest";
import { findRun } from "../../kernel/queries/views.ts";
import { startRig } from "../../kernel/testing/rig.ts";
import { script } from "../../kernel/testing/stages.ts";
import type { Db } from "../../platform/db/database.ts";
import { readRun } from "./read-run.ts";

const { server, runner, user, service } = await startRig();

async function countStatements(work: (db: Db) => Promise<unknown>): Promise<number> {
  let count = 0;
  const counter: KyselyPlugin = {
    transformQuery: ({ node }) => node,
    async transformResult({ result }) {
      count++;
      return result;
    },
  };
  await work(server.db.withPlugin(counter));
  return count;
}

test("a run is read in one statement, even with a NUL in a gate's call", async () => {
  const args = { method: "POST", url: service.route().url, body: "a\u0000b" };
  // A saved definition holds no NUL, so the script makes it.
  const call = `ctx.call("http_request", { method: "POST", url: "${args.url}", body: "a" + String.fromCharCode(0) + "b" })`;
  const run = await runner.saveAndRun([
    script("first", "1"),
    script("send", call, { skills: ["http"], approve_writes: true }),
  ]);
  expect(run).toMatchObject({ artifacts: [{ stage_id: "first" }], gates: [{ call: { arguments: args } }] });
  expect(await countStatements((db) => readRun(db, user.actor, run.id))).toBe(1);
});

test("all that features do at the end of an ordinary run costs one statement", async () => {
  const run = await findRun(server.db, (await runner.saveAndRun([script("quick", "1")])).id);
  if (!run) throw new Error("The run is gone.");
  const hooks = (db: Db) => Promise.all(server.services.features.map((feature) => feature.onRunEnded?.(db, run)));
  expect(await countStatements(hooks)).toBe(1);
});
