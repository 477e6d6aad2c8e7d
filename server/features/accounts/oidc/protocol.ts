import * as openid from "openid-client";
import { z } from "zod";
import type { SignInFailure } from "../../../../shared/team/sign-in.ts";
import { emailSchema, nameSchema } from "../users.ts";

const PATIENCE_SECONDS = 10;

export interface OidcClient {
  issuer: string;
  client_id: string;
  client_secret: string;
}

/** What ties the provider's answer to the browser that asked. */
export const challengeSchema = z.object({ state: z.string(), nonce: z.string(), verifier: z.string() });
type Challenge = z.output<typeof challengeSchema>;

export interface Identity {
  issuer: string;
  subject: string;
  name?: string;
  /** Only one that the provider has verified. */
  email?: string;
}

// Amazon Cognito sends it as text.
const vouchedSchema = z.literal([true, "true"]).optional().catch(undefined);

const profileSchema = z.object({
  name: nameSchema.optional().catch(undefined),
  email: emailSchema.optional().catch(undefined),
  email_verified: vouchedSchema,
  // Microsoft Entra's claim for the same.
  xms_edov: vouchedSchema,
});

export function discover({ issuer, client_id, client_secret }: OidcClient): Promise<openid.Configuration> {
  const authenticate: openid.ClientAuth = (server, ...request) => {
    const takesPost = server.token_endpoint_auth_methods_supported?.includes("client_secret_post");
    (takesPost ? openid.ClientSecretPost : openid.ClientSecretBasic)(client_secret)(server, ...request);
  };
  return openid.discovery(new URL(issuer), client_id, undefined, authenticate, {
    timeout: PATIENCE_SECONDS,
    execute: issuer.startsWith("http:") ? [openid.allowInsecureRequests] : [],
  });
}

/** Where to send the browser. */
export async function beginSignIn(
  client: OidcClient,
  redirect_uri: string,
): Promise<{ url: URL; challenge: Challenge }> {
  const challenge = {
    state: openid.randomState(),
    nonce: openid.randomNonce(),
    verifier: openid.randomPKCECodeVerifier(),
  };
  const url = openid.buildAuthorizationUrl(await reach(client), {
    redirect_uri,
    scope: "openid email profile",
    state: challenge.state,
    nonce: challenge.nonce,
    code_challenge: await openid.calculatePKCECodeChallenge(challenge.verifier),
    code_challenge_method: "S256",
  });
  return { url, challenge };
}

/** `callback` is the address that the provider sent the browser back to. */
export async function finishSignIn(client: OidcClient, callback: URL, challenge: Challenge): Promise<Identity> {
  if (callback.searchParams.get("state") !== challenge.state) throw new SignInError("stale");
  const configuration = await reach(client);
  try {
    const tokens = await openid.authorizationCodeGrant(configuration, callback, {
      expectedState: challenge.state,
      expectedNonce: challenge.nonce,
      pkceCodeVerifier: challenge.verifier,
    });
    const claims = tokens.claims();
    if (!claims) throw new Error("The provider sent no ID token.");
    // Some providers keep the profile out of the ID token.
    const asks =
      (claims.email_verified ?? claims.xms_edov) === undefined && configuration.serverMetadata().userinfo_endpoint;
    const profile = asks ? await openid.fetchUserInfo(configuration, tokens.access_token, claims.sub) : claims;
    const { name, email, email_verified, xms_edov } = profileSchema.parse(profile);
    return { issuer: claims.iss, subject: claims.sub, name, email: (email_verified ?? xms_edov) && email };
  } catch (error) {
    throw new SignInError(failureOf(error), reasonOf(error));
  }
}

function reach(client: OidcClient): Promise<openid.Configuration> {
  return discover(client).catch((error: unknown) => {
    throw new SignInError("unreachable", reasonOf(error));
  });
}

function failureOf(error: unknown): SignInFailure {
  if (error instanceof openid.AuthorizationResponseError && error.error === "access_denied") return "declined";
  if (error instanceof openid.ResponseBodyError && error.error === "invalid_client") return "bad_client";
  return error instanceof openid.WWWAuthenticateChallengeError ? "bad_client" : "bad_reply";
}

/** Messages alone, since the errors also carry the provider's tokens. */
export function reasonOf(error: unknown): string {
  if (error instanceof openid.ResponseBodyError || error instanceof openid.AuthorizationResponseError)
    return error.error;
  if (!(error instanceof Error)) return String(error);
  return error.cause instanceof Error ? reasonOf(error.cause) : error.message;
}

/** `failure` is for the person, and `reason` for the server's log. */
export class SignInError extends Error {
  readonly failure: SignInFailure;

  constructor(failure: SignInFailure, reason?: string) {
    super(reason);
    this.failure = failure;
  }
}
