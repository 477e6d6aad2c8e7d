import { OAuth2Server } from "oauth2-mock-server";

type Claims = Record<string, unknown>;

export interface IdentityProvider {
  /** What Settings asks for. */
  settings: { name: string; issuer: string; client_id: string; client_secret: string };
  service: OAuth2Server["service"];
  /** Who the provider takes the next person for: the claims of their ID token, and those at its userinfo endpoint. */
  vouchFor(claims: Claims, userinfo?: Claims): void;
  close(): Promise<void>;
}

/** An OpenID Connect provider on loopback, which approves every request without asking. */
export async function startIdentityProvider(): Promise<IdentityProvider> {
  const server = new OAuth2Server();
  await server.issuer.keys.generate("RS256");
  await server.start(0, "127.0.0.1");
  const issuer = `http://127.0.0.1:${server.address().port}`;
  server.issuer.url = issuer;
  let person = { claims: {} as Claims, userinfo: {} as Claims };
  server.service.on("beforeTokenSigning", ({ payload }) => Object.assign(payload, person.claims));
  server.service.on("beforeUserinfo", (reply) => {
    reply.body = { sub: person.claims.sub, ...person.userinfo };
  });
  return {
    settings: { name: "Example ID", issuer, client_id: "stagecraft", client_secret: "a-client-secret" },
    service: server.service,
    vouchFor(claims, userinfo = {}) {
      person = { claims, userinfo };
    },
    close: () => server.stop(),
  };
}
