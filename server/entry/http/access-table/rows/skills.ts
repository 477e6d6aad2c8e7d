import { randomUUID } from "node:crypto";
import { ADMINS, everyone, ITS_MAKER, MEMBERS } from "../access.ts";
import type { Rows } from "../row.ts";
import type { Fixture } from "../scene.ts";
import { SAVED_KEY } from "../secrets.ts";

const plain = { description: "A skill.", instructions: "Be brief." };

/** The owner's own, which no admin has approved. */
const personal: Fixture<{ id: string; revision: string; definition: object }> = async (scene) => {
  const request = { definition: { ...plain, id: randomUUID() }, secrets: { key: SAVED_KEY } };
  const { id, personal } = await scene.as("owner").call("POST", "/api/skills", request);
  return { id, ...personal };
};
const edit: Fixture<object> = async (scene) => ({ ...(await scene.get(personal)), secrets: { key: null } });

/** Its server is the test's own, which the guard refuses. */
const server: Fixture<object> = ({ server }) => ({ transport: "http", url: `${server.url}/no-mcp`, auth: "oauth" });
const withSignIn: Fixture = async (scene) => {
  const definition = { id: randomUUID(), description: "A server.", server: await scene.get(server) };
  return (await scene.as("owner").call("POST", "/api/skills", { definition })).id;
};

const script = { kind: "script", name: "one", code: "export default () => 1" };
const search: Fixture<object> = ({ server }) => ({ engine: "tavily", base_url: `${server.url}/api/no-search` });
const ITS_AUTHOR = { ...everyone(403), owner: 200, anonymous: 401 };

export const rows: Rows = {
  "skills.save": [MEMBERS, { definition: { ...plain, id: () => randomUUID() } }],
  "skills.save, an edit": [ITS_AUTHOR, edit],
  "skills.save, a program": [
    ADMINS,
    { definition: { ...plain, id: () => randomUUID(), server: { transport: "stdio", command: "true" } } },
  ],
  "skills.list": [MEMBERS],
  "skills.approve": [ADMINS, personal],
  "skills.remove": [{ ...ITS_MAKER, admin: 200 }, personal],
  "skills.readFiles": [MEMBERS, { files: [{ path: "SKILL.md", text: "---\nname: a\ndescription: b\n---\nc" }] }],
  "skills.tryTool": [MEMBERS, { definition: { ...plain, id: "unsaved", tools: [script] }, tool: "one" }],
  "skills.serverTools": [{ ...everyone(422), anonymous: 401 }, { definition: { ...plain, id: "unsaved", server } }],
  "skills.authorized": [MEMBERS],
  "skills.authorize": [{ ...ITS_MAKER, owner: 422, admin: 422 }, { id: withSignIn }],
  "skills.revoke": [{ ...ITS_MAKER, admin: 422 }, { id: withSignIn }],
  "GET /api/skills/oauth/callback": [MEMBERS],
  "skillSettings.get": [ADMINS],
  "skillSettings.setSearch": [ADMINS, { setting: search, api_key: SAVED_KEY }],
  "skillSettings.testSearch": [
    { ...ADMINS, admin: 422 },
    { setting: search, api_key: SAVED_KEY },
  ],
  "skillSettings.setImage": [ADMINS, { setting: null }],
};
