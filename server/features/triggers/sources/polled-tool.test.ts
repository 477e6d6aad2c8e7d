import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { expect, test } from "vitest";
import { behindOAuth, overHttp } from "../../../tools/testing/mcp-stand-ins.ts";
import { startStandIn } from "../../../tools/testing/stand-in.ts";
import { startConnectRig } from "../../connects/testing/connect-rig.ts";
import { watch } from "./testing/watch.ts";

const notes = await startStandIn();
const { server, admin, runner, outside, google, person } = await startConnectRig([notes.host]);

/** The page of two that a cursor points at, and the cursor after it. */
function pageAt<T>(all: T[], cursor: string | undefined): [T[], string | undefined] {
  const start = Number(cursor ?? 0);
  return [all.slice(start, start + 2), start + 2 < all.length ? String(start + 2) : undefined];
}

async function connected(id: string) {
  const member = await person();
  outside.answer([{ body: { ok: true, login: "member", user: "member", team: "Team" } }]);
  await member.user.trpc.connects.pasteKey.mutate({ id, key: "xoxb-a-key" });
  return member;
}

test("a new GitHub issue is one run, and an edited one is none", async () => {
  const member = await connected("github");
  function serve(numbers: number[], title: string): void {
    outside.answer(({ query }) => {
      const [page, next] = pageAt(numbers, query.after);
      const body = page.map((number) => ({
        number,
        title,
        state: "open",
        created_at: "",
        updated_at: "",
        html_url: "",
      }));
      return { body, headers: { link: next ? `<${outside.url}/issues?after=${next}>; rel="next"` : "" } };
    });
  }
  serve([3, 2, 1], "Old");
  const config = { tool: "github_list_issues", arguments: { repo: "o/r" } };
  const { news } = await watch(server.db, member, "poll", config, "{{event.number}}");
  expect(await news()).toEqual([]);
  serve([6, 5, 4, 3, 2, 1], "Edited");
  expect(await news()).toEqual(["4", "5", "6"]);
  await member.call("DELETE", "/api/connects/github");
  expect(await news()).toContain("no longer connected");
});

test("a new Slack message is one run, and a reply to an old one is none", async () => {
  const member = await connected("slack");
  function serve(texts: string[], reply_count: number): void {
    outside.answer(({ query }) => {
      const [page, next_cursor] = pageAt(texts, query.cursor);
      const messages = page.map((text) => ({ ts: `180000000${text}.000100`, text, reply_count }));
      return { body: { ok: true, messages, response_metadata: { next_cursor } } };
    });
  }
  serve(["1"], 0);
  const config = { tool: "slack_read_messages", arguments: { channel: "C12345678" } };
  const { news } = await watch(server.db, member, "poll", config, "{{event.text}}");
  expect(await news()).toEqual([]);
  serve(["4", "3", "2", "1"], 1);
  expect(await news()).toEqual(["2", "3", "4"]);
});

test("a new row of a sheet is one run, even if it repeats another, and a new column is none", async () => {
  const member = await person(["sheets_read"]);
  const serve = (...values: string[][]) => google.api.answer([{ body: { range: "A1", values } }]);
  const config = { tool: "sheets_read_rows", arguments: { spreadsheet: "abc" } };
  const { news } = await watch(server.db, member, "poll", config, "{{event.Name}}");
  serve();
  expect(await news()).toEqual([]);
  serve(["Name"], ["Ines"], ["Tomas"]);
  expect(await news()).toEqual(["Ines", "Tomas"]);
  serve(["Name", "Note"], ["Tomas"], [], ["Ines"], ["Ines"]);
  expect(await news()).toEqual(["Ines"]);
});

test("a new calendar event is found on any page", async () => {
  const member = await person(["calendar_read"]);
  function serve(ids: string[]): void {
    google.api.answer(({ query }) => {
      const [page, nextPageToken] = pageAt(ids, query.pageToken);
      return { body: { items: page.map((id) => ({ id, summary: id })), nextPageToken } };
    });
  }
  serve(["a", "b", "c", "d", "e"]);
  const { news } = await watch(server.db, member, "poll", { tool: "calendar_list_events" });
  expect(await news()).toEqual([]);
  serve(["b", "c", "d", "e", "new", "a"]);
  expect(await news()).toEqual(["new"]);
});

test("a skill's request is paged by its arguments, shows no secret, and is not called once it writes", async () => {
  const tool = {
    kind: "http",
    name: "list_orders",
    description: "Lists orders.",
    effect: "read",
    method: "GET",
    url: `${outside.url}/orders`,
    parameters: { type: "object", properties: { from: { type: "integer" } } },
    headers: [{ name: "X-Key", value: "{{secrets.key}}" }],
    fields: [{ name: "from", value: "{{from}}" }],
  };
  const definition = { id: "shop", description: "A shop.", tools: [tool] };
  const secrets = { key: "a-shop-key" };
  const { team } = await runner.call("POST", "/api/skills", { definition, secrets });
  outside.answer(({ query, headers }) => {
    const [page, next] = pageAt([1, 2, 3], query.from);
    const body = page.map((id) => ({ id, title: `${id} ${headers["x-key"]}` }));
    return { body, headers: { link: next ? `</orders?from=${next}>; rel=next` : "" } };
  });
  const { news } = await watch(server.db, await person(), "poll", { tool: "list_orders", backfill: true });
  expect(await news()).toEqual(["1 [redacted]", "2 [redacted]", "3 [redacted]"]);

  const tools = [{ ...tool, effect: "write", method: "POST" }];
  await runner.call("POST", "/api/skills", { definition: { ...definition, tools }, secrets, revision: team.revision });
  outside.answer([]);
  expect([await news(), outside.calls]).toEqual([expect.stringContaining("can change things"), []]);
});

test("an MCP tool is polled as its owner, and not after someone else's edit until they sign in again", async () => {
  behindOAuth(
    notes,
    overHttp(() => {
      const server = new McpServer({ name: "notes", version: "1" });
      server.registerTool("list", { annotations: { readOnlyHint: true } }, ({ requestInfo }) => ({
        content: [{ type: "text", text: JSON.stringify([{ id: 1, title: requestInfo?.headers["x-person"] }]) }],
      }));
      return server;
    }),
  );
  async function signIn(user: typeof admin, name: string): Promise<void> {
    const { url } = await user.trpc.skills.authorize.mutate({ id: "mine" });
    const callback = (await fetch(`${url}&person=${name}`, { redirect: "manual" })).headers.get("location");
    await user.fetch(String(callback), { redirect: "manual" });
  }
  const bare = {
    id: "mine",
    description: "Mine.",
    server: { transport: "http", url: `${notes.url}/mine`, auth: "oauth" },
  };
  const save = async (definition: object, revision?: string): Promise<string> =>
    (await runner.call("POST", "/api/skills", { definition, revision })).team.revision;
  const first = await save(bare);
  await signIn(admin, "admin");
  const [listed] = await runner.call("POST", "/api/skills/server-tools", { definition: bare });
  const definition = { ...bare, tools: [{ ...listed, effect: "read" }] };
  const second = await save(definition, first);

  const member = await person();
  await signIn(member.user, "member");
  const { news } = await watch(server.db, member, "poll", { tool: "mine_list", backfill: true });
  await save({ ...definition, description: "Changed." }, second);
  expect(await news()).toContain("changed the skill mine");
  await signIn(member.user, "member");
  expect(await news()).toEqual(["member"]);
});

test("a tool that costs money is refused", async () => {
  await admin.trpc.skillSettings.setSearch.mutate({
    setting: { engine: "brave", base_url: outside.url },
    api_key: "a-key",
  });
  const { saved } = await watch(server.db, runner, "poll", { tool: "web_search", arguments: { query: "news" } });
  expect([saved.status, JSON.stringify(saved.body)]).toEqual([422, expect.stringContaining("costs money")]);
});

test("a new row of a stored table is one run, by the table's key, even once that is renamed", async () => {
  const columns = [{ name: "Order no." }, { name: "id" }];
  const table = await runner.call("POST", "/api/tables", { name: "Orders", columns, key: ["Order no."] });
  const put = (...rows: object[]) => runner.call("PUT", `/api/tables/${table.id}/rows`, { rows });
  const config = { tool: "store_find", arguments: { table: table.id } };
  expect((await watch(server.db, await person(), "poll", config)).saved.status).toBe(422);
  const { news } = await watch(server.db, runner, "poll", config, "{{event.id}}");
  await put({ "Order no.": "1", id: "old" });
  expect(await news()).toEqual([]);
  await put({ "Order no.": "1", id: "edited" }, { "Order no.": "2", id: "old" });
  expect(await news()).toEqual(["old"]);
  const renamed = [{ name: "Number", was: "Order no." }, { name: "id" }];
  await runner.call("PUT", `/api/tables/${table.id}`, { columns: renamed, key: ["Number"] });
  expect(await news()).toEqual([]);
  await runner.call("PUT", `/api/tables/${table.id}`, { columns: [{ name: "Number" }, { name: "id" }], key: ["id"] });
  expect(await news()).toContain("key has changed");
});
