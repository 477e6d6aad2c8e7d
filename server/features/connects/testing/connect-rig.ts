import { afterAll, beforeEach } from "vitest";
import { startRig } from "../../../kernel/testing/rig.ts";
import { Runner } from "../../../kernel/testing/runner.ts";
import { startApiStandIn } from "./api-stand-in.ts";
import { startGoogleStandIn } from "./google-stand-in.ts";

/** The product with every provider pointed at loopback. `outside` stands for Slack, GitHub and any other service. */
export async function startConnectRig(moreHosts: string[] = [], options?: Parameters<typeof startRig>[1]) {
  const google = await startGoogleStandIn();
  const [outside, elsewhere] = [await startApiStandIn(), await startApiStandIn()];
  const rig = await startRig({ STAGECRAFT_ALLOW_HOSTS: [outside.host, elsewhere.host, ...moreHosts].join() }, options);
  const { saveSetup } = rig.user.trpc.connects;
  await saveSetup.mutate(google.setup);
  const endpoints = { authorize: `${outside.url}/authorize`, token: `${outside.url}/token`, api: outside.url };
  for (const id of ["slack", "github"]) {
    await saveSetup.mutate({ id, client_id: "stagecraft", client_secret: "a-client-secret", endpoints });
  }
  beforeEach(() => google.api.answer(google.gmail));
  afterAll(async () => {
    outside.close();
    elsewhere.close();
    await google.close();
  });

  /** A new member, with these permissions at Google. */
  async function person(permissions?: string[]) {
    const user = await rig.server.addUser();
    if (permissions) await google.authorize(user, permissions);
    return Object.assign(new Runner(user), { user });
  }
  return { ...rig, admin: rig.user, google, outside, elsewhere, person };
}

export function toolStage(id: string, tool: string, args: object = {}, keys: object = {}) {
  return { id, stage_type: "tool", tool, arguments: args, artifact_defs: [{ id: "out", format: "json" }], ...keys };
}

export const LIST_MAIL = toolStage("list", "gmail_list_messages");
export const SEND_MAIL = toolStage("send", "gmail_send_message", { to: "team@example.com", body: "Hello" });
