import type { Service } from "../../../../shared/connects/provider.ts";
import type { JsonObject } from "../../../../shared/json.ts";
import type { Tool, ToolOutcome } from "../../../kernel/tool.ts";
import type { OutboundRequest, OutboundResult, OutboundRules } from "../../../platform/outbound/outbound.ts";
import { keyRefused, refusesKey } from "../../../tools/http-outcome.ts";
import { HTTP_LIMITS, httpRequestTool } from "../../../tools/http-request.ts";
import type { Provider } from "../providers/provider.ts";
import type { Credential, Vault } from "./credential.ts";
import { sendRedacted } from "./send-redacted.ts";
import { useConnect } from "./use-connect.ts";

/** `http_request`, for the hosts of one service only, with the runner's credential added at the last moment. */
export function serviceTool(vault: Vault, provider: Provider, service: Service, allowHosts: readonly string[]): Tool {
  const rules = { ...HTTP_LIMITS, allowHosts };
  const plain = httpRequestTool(rules);
  const hosts = service.hosts.join(", ");
  const takes = ({ url }: JsonObject): boolean => service.hosts.includes(URL.parse(String(url))?.origin ?? "");
  return {
    ...plain,
    description: `Calls ${service.name} at ${hosts} and returns { status, headers, body }. The runner's credential is added for you.`,
    takes,
    async call(call): Promise<ToolOutcome> {
      const isRead = plain.effect(call.arguments, { idempotent: false }) === "read";
      const permission = provider.permissions.find(({ effect }) => (effect === "read") === isRead);
      if (!permission || !takes(call.arguments)) {
        return {
          status: "failed",
          message: `${service.name} is reached only at ${hosts}. Any other host needs the skill http.`,
        };
      }
      const use = { provider, permission, tool: plain.name, principal: call.principal };
      return useConnect(vault, use, async (credential) => {
        let isRefused = false;
        const outcome = await httpRequestTool(rules, async (request, applied) => {
          const result = await sendSigned(request, applied, service, credential);
          isRefused = refusesKey(request, result);
          return result;
        }).call(call);
        // The connect stays, since some services answer 401 to a good key that lacks the right to one path.
        return isRefused ? keyRefused(outcome, { kind: "connect", name: provider.name }) : outcome;
      });
    },
  };
}

/** A redirect to another origin loses the header, as it loses any other. */
async function sendSigned(
  request: OutboundRequest,
  rules: OutboundRules,
  { header, prefix }: Service,
  credential: Credential,
): Promise<OutboundResult> {
  // Another Host could steer the credential to a neighbour on a shared front end.
  const { host: _, ...given } = request.headers;
  const send = (token: string): Promise<OutboundResult> => {
    const headers = { ...given, [header.toLowerCase()]: `${prefix} ${token}`.trim() };
    return sendRedacted({ ...request, headers }, rules, credential.secrets);
  };
  const token = await credential.token();
  const result = await send(token);
  return refusesKey(request, result) && (await credential.canRenew())
    ? send(await credential.replace(token, "401"))
    : result;
}
