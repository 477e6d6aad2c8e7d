import type { Pool } from "pg";
import type { Capabilities } from "../../../shared/app/capabilities.ts";
import type { Models } from "../../agent/models/model.ts";
import type { Workshop } from "../../features/skills/workshop.ts";
import type { Skills } from "../../tools/catalogue.ts";
import type { Log } from "../config/log.ts";
import type { Secrets } from "../config/secrets.ts";
import type { Settings } from "../config/settings.ts";
import type { Db } from "../db/index.ts";
import type { PubSub } from "../pubsub/pubsub.ts";
import type { Actor } from "./actor.ts";
import type { Feature } from "./feature.ts";
import type { Sessions } from "./sessions.ts";

/** What the composition root hands to every procedure, route and socket. */
export interface Services {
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
  models: Models;
  sessions: Sessions;
  skills: Skills;
  workshop: Workshop;
  /** Always current. In a `Context`, it includes the skills that only the actor has. */
  capabilities: Capabilities;
  sandboxStatus: { backend: "bubblewrap" | "unshare" | "quickjs" | "none"; notes: string[] };
}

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
