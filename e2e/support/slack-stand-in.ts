import { type ApiStandIn, startApiStandIn } from "../../server/features/connects/testing/api-stand-in.ts";

export interface SlackStandIn extends ApiStandIn {
  /** What `connects.saveSetup` takes to point the workspace's Slack here. */
  setup: { id: string; client_id: string; client_secret: string; endpoints: Record<string, string> };
  /** The one token that it accepts. */
  token: string;
}

/** The part of Slack's Web API that sharing a file takes. It has one channel, #support. */
export async function startSlackStandIn(): Promise<SlackStandIn> {
  const api = await startApiStandIn();
  const token = "xoxb-a-token-for-tests";
  const replies: Record<string, object> = {
    "/auth.test": { user: "stagecraft", team: "Example" },
    "/conversations.list": { channels: [{ id: "C012345678", name: "support" }] },
    "/files.getUploadURLExternal": { upload_url: `${api.url}/upload`, file_id: "F012345678" },
    "/files.completeUploadExternal": {},
  };
  api.answer(({ path, headers, bytes }) => {
    if (path === "/upload") return { body: `OK - ${bytes.length}` };
    if (headers.authorization !== `Bearer ${token}`) return { body: { ok: false, error: "invalid_auth" } };
    return { body: replies[path] ? { ok: true, ...replies[path] } : { ok: false, error: "unknown_method" } };
  });
  const endpoints = { authorize: `${api.url}/authorize`, token: `${api.url}/token`, api: api.url };
  return {
    ...api,
    token,
    setup: { id: "slack", client_id: "stagecraft", client_secret: "a-client-secret", endpoints },
  };
}
