import type { Secrets, Settings } from "../../platform/config/index.ts";
import type { Db } from "../../platform/db/index.ts";
import type { OutboundRules } from "../../platform/outbound/send.ts";
import type { Sandbox } from "../../platform/sandbox/sandbox.ts";
import { McpServers } from "../../tools/mcp/servers.ts";
import { McpSignIns } from "../../tools/mcp/sign-ins.ts";
import { TokenStore } from "../../tools/token-store.ts";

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
