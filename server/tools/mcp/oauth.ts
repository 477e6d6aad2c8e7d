import {
  auth,
  extractWWWAuthenticateParams,
  type OAuthClientProvider,
  refreshAuthorization,
} from "@modelcontextprotocol/sdk/client/auth.js";
import { InvalidClientError, InvalidGrantError } from "@modelcontextprotocol/sdk/server/auth/errors.js";
import type { OAuthTokens } from "@modelcontextprotocol/sdk/shared/auth.js";
import type { Fetch } from "../../platform/outbound/index.ts";
import type { Grant } from "./sign-ins.ts";

// The SDK's steps, over a `Grant` that the caller stores.

/** Finds the server's authorization server, registers there if need be, and gives the address to send the person to. */
export async function startGrant(grant: Grant, fetchFn: Fetch): Promise<string> {
  const challenge = await fetchFn(grant.url, {
    method: "POST",
    headers: { "content-type": "application/json", accept: "application/json, text/event-stream" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 0, method: "ping" }),
  });
  await challenge.body?.cancel();
  const { resourceMetadataUrl, scope } = extractWWWAuthenticateParams(challenge);
  const sent: URL[] = [];
  const provider = providerOf(grant, (url) => sent.push(url));
  await auth(provider, { serverUrl: grant.url, resourceMetadataUrl, scope, fetchFn });
  const [url] = sent;
  if (url?.protocol !== "https:" && url?.protocol !== "http:") throw new Error("it names no page to sign in at");
  return url.href;
}

export async function finishGrant(grant: Grant, authorizationCode: string, fetchFn: Fetch): Promise<void> {
  const provider = providerOf(grant, () => {});
  await auth(provider, { serverUrl: grant.url, authorizationCode, fetchFn });
}

/** Undefined when the person has to authorize again. Any other failure throws, and spoils nothing. */
export async function refreshGrant(grant: Grant, fetchFn: Fetch): Promise<Grant | undefined> {
  const { discovery, client, tokens } = grant;
  if (!discovery || !client || !tokens?.refresh_token) return undefined;
  try {
    const fresh = await refreshAuthorization(discovery.authorizationServerUrl, {
      metadata: discovery.authorizationServerMetadata,
      resource: discovery.resourceMetadata?.resource,
      clientInformation: client,
      refreshToken: tokens.refresh_token,
      fetchFn,
    });
    return { ...grant, ...dated(fresh) };
  } catch (error) {
    if (error instanceof InvalidGrantError || error instanceof InvalidClientError) return undefined;
    throw error;
  }
}

export async function revokeGrant({ discovery, client, tokens }: Grant, fetchFn: Fetch): Promise<void> {
  const metadata = discovery?.authorizationServerMetadata;
  const endpoint = metadata && "revocation_endpoint" in metadata ? metadata.revocation_endpoint : undefined;
  if (typeof endpoint !== "string" || !client || !tokens) return;
  const body = new URLSearchParams({ token: tokens.refresh_token ?? tokens.access_token, client_id: client.client_id });
  if (client.client_secret) body.set("client_secret", client.client_secret);
  await (await fetchFn(endpoint, { method: "POST", body })).body?.cancel();
}

function dated(tokens: OAuthTokens): Pick<Grant, "tokens" | "expiresAt"> {
  return { tokens, expiresAt: tokens.expires_in ? Date.now() + tokens.expires_in * 1000 : undefined };
}

function providerOf(grant: Grant, redirectToAuthorization: (url: URL) => void): OAuthClientProvider {
  const keep = (news: Partial<Grant>): void => void Object.assign(grant, news);
  return {
    redirectUrl: grant.redirectUrl,
    clientMetadata: {
      client_name: "Stagecraft",
      redirect_uris: [grant.redirectUrl],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: "none",
    },
    redirectToAuthorization,
    state: () => grant.state,
    clientInformation: () => grant.client,
    saveClientInformation: (client) => keep({ client }),
    tokens: () => grant.tokens,
    saveTokens: (tokens) => keep(dated(tokens)),
    codeVerifier: () => grant.verifier ?? "",
    saveCodeVerifier: (verifier) => keep({ verifier }),
    discoveryState: () => grant.discovery,
    saveDiscoveryState: (discovery) => keep({ discovery }),
  };
}
