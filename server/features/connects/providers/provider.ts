import type { PermissionView, Service } from "../../../../shared/connects/provider.ts";
import type { Json } from "../../../../shared/json.ts";
import type { ResponseHead } from "../../../platform/outbound/outbound.ts";
import type { ApiRequest, ProviderApi } from "../calls/provider-api.ts";
import type { ProviderTool } from "./provider-tool.ts";

/** The unit in which people authorize and consent. Each tool needs one. */
export interface Permission extends PermissionView {
  category?: string;
  scopes: string[];
  tools: ProviderTool[];
}

export interface Reply extends ResponseHead {
  body: Json;
}

/** What a provider's "no" means. */
export interface Trouble {
  /** `token`: it is not accepted. `busy`: nothing was done, try later. `broken`: something may have been done. */
  kind: "refused" | "token" | "busy" | "broken";
  message: string;
}

export interface Client {
  id: string;
  secret: string;
}

export interface Provider {
  id: string;
  name: string;
  description: string;
  /** `authorize` and `token`, and the roots of its APIs. An admin can replace each. */
  endpoints: Record<string, string>;
  /** Absent when it only takes a key. */
  oauth?: {
    scopeParameter: string;
    scopeSeparator: string;
    /** Asked for along with any permission. */
    baseScopes: string[];
    parameters: Record<string, string>;
  };
  key?: { label: string; hint: string };
  guide?: { url: string; steps: string[] };
  service?: Service;
  headers?: Record<string, string>;
  permissions: Permission[];
  /** Undefined for a reply that is a success. */
  trouble(reply: Reply): Trouble | undefined;
  /** Whose token it is, in words. */
  account?(api: ProviderApi): Promise<string>;
  revocation?(tokens: { access: string; refresh?: string }, client: Client): ApiRequest;
}

/** What a status says by itself. */
export function troubleOfStatus(status: number, message: string): Trouble | undefined {
  if (status < 300) return undefined;
  if (status === 401) return { kind: "token", message };
  if (status === 429 || status === 503) return { kind: "busy", message };
  return { kind: status >= 500 ? "broken" : "refused", message };
}

/** The ids of the permissions that `scopes` cover. A pasted key's are not known, so it counts as covering all. */
export function permissionsWithin(provider: Provider, scopes: readonly string[] | null): string[] {
  return provider.permissions
    .filter((permission) => scopes === null || permission.scopes.every((scope) => scopes.includes(scope)))
    .map(({ id }) => id);
}
