import { z } from "zod";
import type { PermissionView, Service } from "../../shared/connects/integration.ts";
import type { Login, LoginForm } from "../../shared/connects/login.ts";
import type { Json } from "../../shared/json.ts";
import type { Tool, ToolCall } from "../kernel/index.ts";
import type { ResponseHead } from "../platform/outbound/index.ts";
import { type ApiRequest, ConnectFault, type IntegrationApi } from "./integration-api.ts";
import type { Mailbox, Outside } from "./mailbox.ts";

/** The unit in which people authorize and consent. Each tool needs one. */
export interface Permission extends PermissionView {
  category?: string;
  scopes: string[];
  /** Each takes the permission's effect. */
  tools: Tool<ApiCall>[];
}

/** A call with the runner's own access to the service. Its tool may throw a `ConnectFault`. */
export interface ApiCall extends ToolCall {
  api: IntegrationApi;
}

export interface Reply extends ResponseHead {
  body: Json;
}

/** What a service's "no" means. */
export interface Trouble {
  /** `token`: it is not accepted. `busy`: nothing was done, try later. `broken`: something may have been done. */
  kind: "refused" | "token" | "busy" | "broken";
  message: string;
}

export interface Client {
  id: string;
  secret: string;
}

/** An outside service that people connect to. Routes and settings call it a provider of connects. */
export interface Integration {
  id: string;
  name: string;
  description: string;
  /** `authorize` and `token`, and the roots of its APIs. An admin can replace each. */
  endpoints: Record<string, string>;
  /** Absent when it only takes a key or a login. */
  oauth?: {
    scopeParameter: string;
    scopeSeparator: string;
    /** Asked for along with any permission. */
    baseScopes: string[];
    parameters: Record<string, string>;
  };
  key?: { label: string; hint: string };
  /** Each person names a server and signs in there, so an admin has nothing to set up. */
  login?: {
    form: LoginForm;
    /** Throws a `ConnectFault` for one that does not work. */
    verify(login: Login, outside: Outside): Promise<void>;
  };
  guide?: { url: string; steps: string[] };
  service?: Service;
  headers?: Record<string, string>;
  permissions: Permission[];
  mailbox?: Mailbox;
  /** Undefined for a reply that is a success. */
  trouble(reply: Reply): Trouble | undefined;
  /** Whose token it is, in words. */
  account?(api: IntegrationApi): Promise<string>;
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
export function permissionsWithin(integration: Integration, scopes: readonly string[] | null): string[] {
  return integration.permissions
    .filter((permission) => scopes === null || permission.scopes.every((scope) => scopes.includes(scope)))
    .map(({ id }) => id);
}

export function limitArgument(what: string, usual: number, most: number): z.ZodDefault<z.ZodNumber> {
  return z.int().min(1).max(most).default(usual).describe(`How many ${what}, up to ${most}. ${usual} when left out.`);
}

export const pageArgument = z.string().optional().describe("To go on: the next_page of the last result.");

/** One part of a path. Dots alone would climb out of it. */
export function segment(text: string): string {
  if (/^\.*$/.test(text)) throw new ConnectFault(`“${text}” names nothing.`);
  return encodeURIComponent(Buffer.from(text).toString());
}

/** Maps in order, five at a time, which stays under services' limits on requests side by side. */
export async function inFives<T, R>(items: readonly T[], map: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  for (let start = 0; start < items.length; start += 5) {
    results.push(...(await Promise.all(items.slice(start, start + 5).map(map))));
  }
  return results;
}
