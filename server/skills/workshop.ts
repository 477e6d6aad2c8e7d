import type { Secrets } from "../config/secrets.ts";
import type { Settings } from "../config/settings.ts";
import { TokenStore } from "../connects/token-store.ts";
import type { Db } from "../db/database.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { McpServers } from "./mcp/servers.ts";
import { McpSignIns } from "./mcp/sign-ins.ts";
import type { OutboundRules } from "./outbound/outbound.ts";

/** What own skills run on. Close `mcp` when done. */
export interface Workshop {
  sandbox: Sandbox;
  mcp: McpServers;
  allowHosts: OutboundRules["allowHosts"];
}

export function openWorkshop(
  { db, secrets, settings }: { db: Db; secrets: Secrets; settings: Settings },
  sandbox: Sandbox,
): Workshop {
  const { allowHosts } = settings;
  const signIns = new McpSignIns(new TokenStore({ db, secrets }), allowHosts);
  return { sandbox, allowHosts, mcp: new McpServers(db, allowHosts, signIns) };
}
