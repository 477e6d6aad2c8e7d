import { sql } from "kysely";
import { afterAll, expect, test } from "vitest";
import { startRig } from "../../kernel/testing/rig.ts";
import { statuses } from "../../kernel/testing/runner.ts";
import { rss } from "../../tools/feeds/testing/rss.ts";
import { startStandIn } from "../../tools/testing/stand-in.ts";
import { startMailbox } from "../mail/testing/mailbox.ts";

const [outside, mailbox] = [await startStandIn(), await startMailbox()];
afterAll(mailbox.close);
const env = { STAGECRAFT_ALLOW_HOSTS: outside.host, STAGECRAFT_SMTP_URL: mailbox.url };
const { server, runner, model } = await startRig(env);
const post = (action: string) => runner.call("POST", `/api/templates/news-digest/${action}`);

function publish(path: string, titles: string[]): string {
  const items = titles.map((title, at) => ({ guid: String(at), title, link: `https://post.example${path}/${at}` }));
  outside.on(path, () => ({ body: rss(items.reverse()) }));
  return `${outside.url}${path}`;
}

test("on a schedule each item is emailed once, also after a failure, and no news is no email", async () => {
  const feeds = `${publish("/a", ["Trains return"])}\n${publish("/b", ["Cold battery"])}\n`;
  const settings = { every_minutes: 1440, input: { feeds }, email_to: ["team@example.com"] };
  const { id } = await runner.call("POST", "/api/scheduled-tasks", { app_id: (await post("fork")).id, ...settings });
  async function turn(...replies: Parameters<typeof model.script>) {
    model.script(...replies);
    const run = await runner.call("POST", `/api/scheduled-tasks/${id}/run?wait=50`);
    const due = sql`select from graphile_worker.jobs where run_at <= now()`;
    await expect.poll(async () => (await due.execute(server.db)).rows).toEqual([]);
    const titles = model.requests[0]?.prompt.match(/Trains return|Cold battery|Tidal plant/g) ?? [];
    return { run, titles: [...new Set(titles)].sort() };
  }

  expect(await turn(["First digest"])).toMatchObject({ titles: ["Cold battery", "Trains return"] });
  expect(model.requests[0]?.prompt).toContain("https://post.example/a/0");

  const { run: quiet } = await turn([]);
  expect([quiet.status, statuses(quiet).write, model.requests]).toEqual(["completed", "skipped", []]);

  publish("/a", ["Trains return (updated)", "Tidal plant"]);
  expect(await turn([{ status: 400, error: { message: "No." } }])).toMatchObject({
    run: { status: "failed" },
    titles: ["Tidal plant"],
  });
  expect(await turn(["Second digest"])).toMatchObject({ run: { status: "completed" }, titles: ["Tidal plant"] });
  expect(mailbox.to("team@example.com").map(({ text }) => text?.split("\n")[0])).toEqual([
    "First digest",
    "Second digest",
  ]);
});

test("a test runs on the pinned samples, with no feed and no model", async () => {
  model.script([]);
  const input = { ...(await post("sample")), feeds: `${outside.url}/none` };
  const run = await runner.run((await post("fork")).id, { input, is_test: true });
  expect([await runner.output(run, "write"), model.requests]).toEqual([expect.stringContaining("Night trains"), []]);
});

test("its example passes on a good digest", async () => {
  const app = await post("fork");
  app.examples[0].input.feeds = publish("/blog", ["Version 2"]);
  await runner.call("PUT", `/api/apps/${app.id}`, app);
  model.script(["## News\n[Version 2](https://post.example/blog/0)", '{"reason": "It does.", "passed": true}']);
  expect(await runner.call("POST", `/api/apps/${app.id}/checks/run?wait=50`)).toMatchObject({ passed: 3, failed: 0 });
});
