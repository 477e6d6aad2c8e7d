import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { createApiClient } from "../../server/entry/http/testing/api-client.ts";
import { Runner } from "../../server/kernel/testing/runner.ts";
import { release } from "../../server/platform/config/installation.ts";
import { runStagecraft, spawnStagecraft } from "../support/stagecraft-process.ts";
import { fillApps } from "./fill-apps.ts";
import { fillSettings } from "./fill-settings.ts";
import { startOutside } from "./outside.ts";
import { type Facts, OWNER, sampleFiles } from "./sample.ts";

const files = sampleFiles(release());
const dataDir = await mkdtemp(join(tmpdir(), "stagecraft-sample-"));
const outside = await startOutside();
const env = { STAGECRAFT_DATA_DIR: dataDir, STAGECRAFT_ALLOW_HOSTS: outside.hosts };
const server = await spawnStagecraft(["start"], env);

async function command(...words: string[]): Promise<string> {
  const { code, stdout, stderr } = await runStagecraft(words, env);
  if (code !== 0) throw new Error(stderr);
  return stdout.trim();
}

try {
  await createApiClient(server.url).trpc.accounts.setUp.mutate(OWNER);
  const token = await command("tokens", "create", OWNER.email);
  const owner = new Runner(createApiClient(server.url, { authorization: `Bearer ${token}` }));
  const settings = await fillSettings(owner, server.url, outside);
  const { appId, waitingRun, paths } = await fillApps(owner, outside);

  const facts: Facts = { token, waiting_run: waitingRun, replies: {} };
  for (const path of [...settings, ...paths]) facts.replies[path] = await owner.call("GET", path);
  await mkdir(dirname(files.backup), { recursive: true });
  await writeFile(files.facts, `${JSON.stringify(facts, null, 2)}\n`);
  await writeFile(files.export, await (await owner.client.fetch(`/api/apps/${appId}/export`)).text());
  await command("backup", files.backup, "--with-secret");
} finally {
  await server.stop();
  await outside.close();
  await rm(dataDir, { recursive: true, force: true, maxRetries: 5 });
}

const text = gunzipSync(await readFile(files.backup)).toString();
const empty = [...text.matchAll(/^\{"table":"(\w+)".*\n\\\.$/gm)].map(([, table]) => table);
console.log(`Wrote ${dirname(files.backup)}. Tables with no rows: ${empty.join(", ") || "none"}.`);
