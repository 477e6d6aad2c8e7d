import type { Service } from "../../../shared/connects/integration.ts";
import type { JsonObject } from "../../../shared/json.ts";
import type { Skill, Tool, ToolOutcome } from "../../kernel/index.ts";
import type { OutboundRequest, OutboundResult, OutboundRules } from "../../platform/outbound/index.ts";
import {
  ConnectFault,
  fixedEffect,
  HTTP_LIMITS,
  httpRequestTool,
  type Integration,
  IntegrationApi,
  keyRefused,
  type Permission,
  refusesKey,
  type SkillServices,
  type SkillSource,
  sendRedacted,
  TokenStore,
  withoutSecrets,
} from "../../tools/index.ts";
import type { Credential, Vault } from "./credential.ts";
import { loadIntegrations } from "./integrations.ts";
import { credentialFor, type Use } from "./use-connect.ts";

/** The services' tools, as one skill for each permission. */
export function connectSkills({ db, secrets, features, runtime }: SkillServices): SkillSource {
  const vault: Vault = { db, secrets, features, store: new TokenStore({ db, secrets }) };
  return async () =>
    (await loadIntegrations(db)).flatMap((integration): Skill | Skill[] => {
      const { id, name, description, service } = integration;
      if (!service) {
        const withTools = integration.permissions.filter(({ tools }) => tools.length > 0);
        return withTools.map((permission) => permissionSkill(vault, integration, permission));
      }
      const tools = [serviceTool(vault, integration, service, runtime.allowHosts)];
      return { id: `connect:${id}`, description, connect: { provider: id, name, hosts: service.hosts }, tools };
    });
}

function permissionSkill(vault: Vault, integration: Integration, permission: Permission): Skill {
  const { id, label, effect, category } = permission;
  const tools = permission.tools.map(
    (tool): Tool => ({
      ...tool,
      ...fixedEffect(effect),
      call: (call) =>
        useConnect(vault, { integration, permission, tool: tool.name, principal: call.principal }, (credential) =>
          tool.call({ ...call, api: new IntegrationApi(integration, credential, call.signal) }),
        ),
    }),
  );
  const connect = { provider: integration.id, name: integration.name, category, permission: { id, label, effect } };
  return { id: `connect:${integration.id}:${id}`, description: label, connect, tools };
}

/** `http_request`, for the hosts of one service only, with the runner's credential added at the last moment. */
function serviceTool(vault: Vault, integration: Integration, service: Service, allowHosts: readonly string[]): Tool {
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
      const permission = integration.permissions.find(({ effect }) => (effect === "read") === isRead);
      if (!permission || !takes(call.arguments)) {
        return {
          status: "failed",
          message: `${service.name} is reached only at ${hosts}. Any other host needs the skill http.`,
        };
      }
      const use = { integration, permission, tool: plain.name, principal: call.principal };
      return useConnect(vault, use, async (credential) => {
        let isRefused = false;
        const outcome = await httpRequestTool(rules, async (request, applied) => {
          const result = await sendSigned(request, applied, service, credential);
          isRefused = refusesKey(request, result);
          return result;
        }).call(call);
        // The connect stays, since some services answer 401 to a good key that lacks the right to one path.
        if (!isRefused) return outcome;
        const { sharedName } = credential.holder;
        return keyRefused(outcome, { kind: sharedName ? "shared" : "connect", name: sharedName ?? integration.name });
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

/** A tool call with a person's tokens, which are taken out of what comes back. */
export async function useConnect(
  vault: Vault,
  use: Use,
  work: (credential: Credential) => Promise<ToolOutcome>,
): Promise<ToolOutcome> {
  let secrets: string[] = [];
  const outcome = await credentialFor(vault, use)
    .then((credential) => {
      secrets = credential.secrets;
      return work(credential);
    })
    .catch((error: unknown) => {
      if (error instanceof ConnectFault) return outcomeOf(error, use.permission);
      throw error;
    });
  // Decoding, of a charset or a MIME part, can bring a secret to light that the bytes did not show.
  return withoutSecrets(outcome, secrets);
}

/** `unknown` makes the kernel try a read again, and ask a person about a write. */
function outcomeOf({ message, traits }: ConnectFault, { effect }: Permission): ToolOutcome {
  if (effect === "read" ? traits.passing : traits.mayHaveHappened) return { status: "unknown", message };
  return { status: "failed", message, unauthorized: traits.unauthorized, rateLimit: traits.rateLimit };
}
