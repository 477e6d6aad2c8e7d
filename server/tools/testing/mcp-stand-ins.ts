import { createHash, randomUUID } from "node:crypto";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { z } from "zod";
import type { Handler, StandIn } from "./stand-in-server.ts";

/** Serves Streamable HTTP with the SDK, with a server of its own for each session. */
export function overHttp(makeServer: () => McpServer): Handler & { forget(): void } {
  const sessions = new Map<unknown, StreamableHTTPServerTransport>();
  const handler: Handler = async ({ incoming, headers, body }, response) => {
    const id = headers["mcp-session-id"];
    let transport = sessions.get(id);
    if (id && !transport) return { status: 404 };
    if (!transport) {
      const made: StreamableHTTPServerTransport = new StreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (sessionId) => void sessions.set(sessionId, made),
      });
      await makeServer().connect(made);
      transport = made;
    }
    await transport.handleRequest(incoming, response, body ? JSON.parse(body) : undefined);
    return undefined;
  };
  return Object.assign(handler, { forget: () => sessions.clear() });
}

export function notesServer(): McpServer {
  const server = new McpServer({ name: "notes", version: "1" });
  const say = (text: string) => ({ content: [{ type: "text" as const, text }] });
  let count = 0;
  server.registerTool("count", { annotations: { readOnlyHint: true } }, () => say(String(++count)));
  server.registerTool("add.note", { description: "Adds a note.", inputSchema: { text: z.string() } }, ({ text }) => ({
    ...say("Added."),
    structuredContent: { text },
  }));
  server.registerTool("complain", {}, ({ requestInfo }) => ({
    ...say(`Not for ${requestInfo?.headers.authorization}`),
    isError: true,
  }));
  server.registerTool("whoami", {}, ({ requestInfo }) => say(String(requestInfo?.headers["x-person"])));
  return server;
}

/** Puts `mcp` at /mine behind OAuth with discovery, registration, PKCE, and refresh tokens that work once. */
export function behindOAuth(outside: StandIn, mcp: Handler) {
  const { url } = outside;
  const codes = new Map<unknown, { person: string; challenge: unknown }>();
  const [access, refresh] = [new Map<unknown, string>(), new Map<unknown, string>()];
  const state = { access, refresh, refreshes: 0, isDown: false, revoked: outside.on("/revoke", () => ({})) };
  const endpoints = { authorization: "authorize", token: "token", registration: "register", revocation: "revoke" };
  outside.on("/.well-known/oauth-authorization-server", () => ({
    body: {
      issuer: url,
      ...Object.fromEntries(Object.entries(endpoints).map(([name, path]) => [`${name}_endpoint`, `${url}/${path}`])),
      response_types_supported: ["code"],
      code_challenge_methods_supported: ["S256"],
    },
  }));
  outside.on("/about-mine", () => ({ body: { resource: `${url}/mine`, authorization_servers: [url] } }));
  outside.on("/register", ({ body }) => ({ status: 201, body: { ...JSON.parse(body), client_id: randomUUID() } }));
  outside.on("/authorize", ({ url: { searchParams: asked } }) => {
    const code = randomUUID();
    codes.set(code, { person: String(asked.get("person")), challenge: asked.get("code_challenge") });
    return {
      status: 302,
      headers: { location: `${asked.get("redirect_uri")}?code=${code}&state=${asked.get("state")}` },
    };
  });
  outside.on("/token", ({ body }) => {
    if (state.isDown) return { status: 503, body: "Back soon." };
    const form = new URLSearchParams(body);
    const given = codes.get(form.get("code"));
    const proof = createHash("sha256")
      .update(String(form.get("code_verifier")))
      .digest("base64url");
    const person = given?.challenge === proof ? given.person : refresh.get(form.get("refresh_token"));
    if (refresh.delete(form.get("refresh_token"))) state.refreshes++;
    if (!person || form.get("resource") !== `${url}/mine`) return { status: 400, body: { error: "invalid_grant" } };
    const tokens = { access_token: randomUUID(), refresh_token: randomUUID(), token_type: "Bearer", expires_in: 3600 };
    access.set(`Bearer ${tokens.access_token}`, person);
    refresh.set(tokens.refresh_token, person);
    return { body: tokens };
  });
  outside.on("/mine", (asked, response) => {
    const person = access.get(asked.headers.authorization);
    if (!person)
      return { status: 401, headers: { "www-authenticate": `Bearer resource_metadata="${url}/about-mine"` } };
    asked.incoming.headers["x-person"] = person;
    asked.incoming.rawHeaders.push("x-person", person);
    return mcp(asked, response);
  });
  return state;
}
