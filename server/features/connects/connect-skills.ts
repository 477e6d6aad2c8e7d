import type { Skill, Tool } from "../../kernel/tool.ts";
import type { Services } from "../../platform/rpc/context.ts";
import type { SkillSource } from "../skills/skills.ts";
import type { Vault } from "./calls/credential.ts";
import { ProviderApi } from "./calls/provider-api.ts";
import { serviceTool } from "./calls/service-tool.ts";
import { useConnect } from "./calls/use-connect.ts";
import { loadProviders } from "./providers/load-providers.ts";
import type { Permission, Provider } from "./providers/provider.ts";
import { TokenStore } from "./token-store.ts";

/** The providers' tools, as one skill for each permission. */
export function connectSkills({ db, secrets, settings }: Pick<Services, "db" | "secrets" | "settings">): SkillSource {
  const vault: Vault = { db, secrets, store: new TokenStore({ db, secrets }) };
  return async () =>
    (await loadProviders(db)).flatMap((provider): Skill | Skill[] => {
      const { id, name, description, service } = provider;
      if (!service) return provider.permissions.map((permission) => permissionSkill(vault, provider, permission));
      const tools = [serviceTool(vault, provider, service, settings.allowHosts)];
      return { id: `connect:${id}`, description, connect: { provider: id, name, hosts: service.hosts }, tools };
    });
}

function permissionSkill(vault: Vault, provider: Provider, permission: Permission): Skill {
  const { id, label, effect, category } = permission;
  const tools = permission.tools.map(
    ({ run, ...description }): Tool => ({
      ...description,
      declaredEffect: effect,
      effect: () => effect,
      call: ({ arguments: args, principal, signal }) =>
        useConnect(vault, { provider, permission, tool: description.name, principal }, async (credential) => ({
          status: "ok",
          value: await run(new ProviderApi(provider, credential, signal), args),
        })),
    }),
  );
  const connect = { provider: provider.id, name: provider.name, category, permission: { id, label, effect } };
  return { id: `connect:${provider.id}:${id}`, description: label, connect, tools };
}
