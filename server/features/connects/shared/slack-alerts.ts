import { randomUUID } from "node:crypto";
import { ALERTS_PROVIDER } from "../../../../shared/connects/shared-connect.ts";
import type { ToolOutcome } from "../../../kernel/index.ts";
import type { Db } from "../../../platform/db/index.ts";
import type { Services } from "../../../platform/rpc/index.ts";
import { IntegrationApi, TokenStore } from "../../../tools/index.ts";
import { openServiceAccount } from "../../accounts/index.ts";
import { useConnect } from "../connect-skills.ts";
import { describeSharedLapse } from "../credential.ts";
import { requireIntegration } from "../integrations.ts";
import { providerViews } from "../own-connects.ts";
import { loadGrants } from "./app-grants.ts";

const [PERMISSION, TOOL] = ["post", "slack_post_message"];
const NOT_GRANTED =
  "No shared Slack connect is granted to this App for its alerts. An editor can ask an admin for one.";

/** Whether `postToSlack` can work for this App, and through which shared connect. It reaches nothing outside. */
export async function canPostToSlack(
  db: Db,
  appId: string,
): Promise<{ ok: true; name: string } | { ok: false; reason: string }> {
  const [grant] = await loadGrants(db, { app_id: appId, provider_id: ALERTS_PROVIDER });
  if (!grant?.connect_id || !grant.for_alerts) return { ok: false, reason: NOT_GRANTED };
  const { name } = grant;
  const connect = (await providerViews(db, grant.connect_id)).find(({ id }) => id === ALERTS_PROVIDER)?.connect;
  if (!connect || connect.lapsed) return { ok: false, reason: describeSharedLapse(name) };
  if (connect.permissions.includes(PERMISSION)) return { ok: true, name };
  return {
    ok: false,
    reason: `The shared connect “${name}” may not post. An admin can reconnect it with that permission.`,
  };
}

/**
 * Posts Markdown, with pings disarmed, as the App's own account. It makes one attempt, outside any transaction:
 * `rateLimit` says that it may be sent again, and `unknown` that it may have arrived.
 */
export async function postToSlack(
  { db, secrets, features }: Pick<Services, "db" | "secrets" | "features">,
  appId: string,
  message: { channel: string; text: string },
  signal: AbortSignal,
): Promise<ToolOutcome> {
  const able = await canPostToSlack(db, appId);
  if (!able.ok) return { status: "failed", message: able.reason, unauthorized: true };
  const integration = await requireIntegration(db, ALERTS_PROVIDER);
  const permission = integration.permissions.find(({ id }) => id === PERMISSION);
  const tool = permission?.tools.find(({ name }) => name === TOOL);
  if (!permission || !tool) throw new Error(`Slack has no ${TOOL}.`);
  const principal = { userId: (await openServiceAccount(db, appId)).id, appId, runId: null, privateHosts: false };
  const call = { arguments: message, key: randomUUID(), signal, principal, ports: () => ({}) };
  return useConnect(
    { db, secrets, features, store: new TokenStore({ db, secrets }) },
    { integration, permission, tool: "alert", principal, purpose: "alerts" },
    (credential) => tool.call({ ...call, api: new IntegrationApi(integration, credential, signal) }),
  );
}
