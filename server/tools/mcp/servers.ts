import { createHash } from "node:crypto";
import { isRecord, jsonValue } from "../../../shared/json.ts";
import { reasonOf } from "../../../shared/result.ts";
import { type McpServer, TOKEN_SECRET, type ToolOfKind } from "../../../shared/skills/own-skill.ts";
import { hasRunningStage, type Principal, type ToolCall, type ToolOutcome } from "../../kernel/index.ts";
import { type Db, newId } from "../../platform/db/index.ts";
import { type Fetch, guardedFetch, type OutboundRules, redact, rulesFor } from "../../platform/outbound/index.ts";
import { Refusal } from "../../platform/rpc/index.ts";
import { keyRefused } from "../http-outcome.ts";
import { withoutSecrets } from "../redaction.ts";
import type { McpConnection, Route } from "./connection.ts";
import { McpSessions } from "./sessions.ts";
import { type McpSignIns, NOT_AUTHORIZED } from "./sign-ins.ts";

export interface Target {
  skillId: string;
  server: McpServer;
  secrets: Record<string, string>;
}

const MESSAGE_CHARS = 2000;

/** Lists and calls the tools of MCP servers. A session serves one person's one run, so no state passes between two. */
export class McpServers {
  readonly signIns: McpSignIns;
  readonly #db: Db;
  readonly #rules: OutboundRules;
  readonly #sessions = new McpSessions();
  /** Every secret that a connection has sent. */
  readonly #sent = new WeakMap<McpConnection, Set<string>>();

  constructor(db: Db, allowHosts: OutboundRules["allowHosts"], signIns: McpSignIns) {
    this.#rules = { allowHosts, maxBodyMb: 40, timeoutMs: 10 * 60_000 };
    this.#db = db;
    this.signIns = signIns;
  }

  /** For review: each counts as a write until a person says otherwise. */
  async listTools(target: Target, principal: Principal, signal: AbortSignal): Promise<ToolOfKind<"mcp">[]> {
    let connection: McpConnection | undefined;
    try {
      connection = await this.#open(target, principal);
      const listed = redact(jsonValue.parse(await connection.listTools(signal)), this.#secretsOf(connection));
      const { describeListed } = await import("./connection.ts");
      return describeListed(target.skillId, listed);
    } catch (error) {
      const reason = redact(reasonOf(error), connection ? this.#secretsOf(connection) : []);
      throw new Refusal("invalid", `The server's tools could not be listed: ${reason}`.slice(0, MESSAGE_CHARS));
    } finally {
      void connection?.close();
    }
  }

  async call(target: Target, name: string, call: ToolCall): Promise<ToolOutcome> {
    const { principal, signal } = call;
    const place = [target, principal.userId, principal.runId ?? newId("call")];
    const key = createHash("sha256").update(JSON.stringify(place)).digest("hex");
    const once = (): Promise<ToolOutcome | "expired"> =>
      this.#sessions.use(
        key,
        () => this.#open(target, principal),
        async (connection) => {
          const outcome = await connection.call(name, call.arguments, signal);
          if (outcome === "expired" || principal.runId === null) void connection.close();
          return outcome === "expired" ? outcome : withoutSecrets(outcome, this.#secretsOf(connection));
        },
        async () => principal.runId !== null && hasRunningStage(this.#db, principal.runId),
      );
    try {
      const first = await once();
      const outcome = first === "expired" ? await once() : first;
      if (outcome === "expired") return { status: "failed", message: "The MCP server keeps forgetting its sessions." };
      if (outcome.status === "failed" && outcome.message.endsWith(NOT_AUTHORIZED))
        return failure(target, outcome.message);
      if (outcome.status === "failed" && outcome.unauthorized) return refusal(target, outcome.message);
      return outcome.status === "ok" ? outcome : { ...outcome, message: outcome.message.slice(0, MESSAGE_CHARS) };
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof Error && isRecord(error.cause) && error.cause.status === 401)
        return refusal(target, `The MCP server of ${target.skillId} could not be used: ${error.message}`);
      return failure(target, `The MCP server of ${target.skillId} could not be reached: ${reasonOf(error)}`);
    }
  }

  close(): Promise<void> {
    return this.#sessions.close();
  }

  async #open(target: Target, principal: Principal): Promise<McpConnection> {
    const { McpConnection } = await import("./connection.ts");
    const sent = new Set(Object.values(target.secrets));
    const connection = new McpConnection(this.#routeTo(target, principal, sent));
    this.#sent.set(connection, sent);
    await connection.open().catch((error: unknown) => {
      throw new Error(redact(reasonOf(error), [...sent]), { cause: error instanceof Error ? error.cause : undefined });
    });
    return connection;
  }

  #routeTo({ server, secrets }: Target, principal: Principal, sent: Set<string>): Route {
    if (server.transport === "stdio") {
      if (!principal.privateHosts) throw new Error("a run from a public link starts no program on this server");
      return { ...server, env: secrets };
    }
    const plain = guardedFetch(rulesFor(principal, this.#rules));
    const withToken: Fetch = (url, init) => {
      const token = secrets[TOKEN_SECRET] ?? "";
      const headers = new Headers(init?.headers);
      headers.set(server.token_header ?? "authorization", server.token_header ? token : `Bearer ${token}`);
      return plain(url, { ...init, headers });
    };
    const asPerson = this.signIns.fetchAs(principal.userId, server.url, plain, (token) => sent.add(token));
    return {
      transport: "http",
      url: server.url,
      fetch: { none: plain, token: withToken, oauth: asPerson }[server.auth],
    };
  }

  #secretsOf(connection: McpConnection): string[] {
    return [...(this.#sent.get(connection) ?? [])];
  }
}

function refusal({ skillId, server }: Target, message: string): ToolOutcome {
  const kind = server.transport === "http" && server.auth === "oauth" ? "sign_in" : "skill";
  return keyRefused({ status: "failed", message: message.slice(0, MESSAGE_CHARS) }, { kind, name: skillId });
}

function failure({ skillId }: Target, message: string): ToolOutcome {
  return message.endsWith(NOT_AUTHORIZED)
    ? {
        status: "failed",
        unauthorized: true,
        message: `The skill ${skillId} needs your own sign-in, and ${NOT_AUTHORIZED}`,
      }
    : { status: "failed", message: message.slice(0, MESSAGE_CHARS) };
}
