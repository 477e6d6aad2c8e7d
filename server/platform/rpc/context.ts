import type { FastifyReply } from "fastify";
import type { Pool } from "pg";
import type { TokenScope } from "../../../shared/team/token-scope.ts";
import type { Log, Secrets, Settings } from "../config/index.ts";
import type { Db } from "../db/index.ts";
import type { PubSub } from "../pubsub/index.ts";
import type { Sandbox } from "../sandbox/index.ts";
import type { Feature } from "./feature.ts";

/** What is there before any feature starts. */
export interface Platform {
  db: Db;
  /** The pool under `db`, for libraries that want one. */
  pool: Pool;
  databaseUrl: string;
  pubsub: PubSub;
  secrets: Secrets;
  settings: Settings;
  log: Log;
  /** The clock that schedules and expiring links go by. */
  now: () => Date;
  features: readonly Feature[];
  sandbox: Sandbox;
}

/** What every procedure, route and socket is handed. A module merges its own service into this interface. */
export interface Services extends Platform {}

export interface Context extends Services {
  actor: Actor | null;
  /** The HTTP exchange that carries the call. */
  http: {
    origin: string;
    address: string;
    headers: Headers;
    setCookies(cookies: string[]): void;
    /** Aborts when the caller hangs up or the server stops. */
    signal: AbortSignal;
  };
}

export type CreateContext = (reply: FastifyReply) => Context;

/** How much of its owner's rights an API token carries. */
export interface TokenLimits {
  scope: TokenScope;
  /** Null for every App. */
  app_id: string | null;
  expires_at: Date | null;
}

/** The person on whose behalf something is done. */
export interface Actor {
  id: string;
  name: string;
  email: string;
  role: "admin" | "member";
  /** Present when they call with an API token. */
  token?: TokenLimits & { id: string };
}
