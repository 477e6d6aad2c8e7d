import { setTimeout as sleep } from "node:timers/promises";
import { type Expression, sql } from "kysely";
import type pg from "pg";
import type { Log } from "../config/index.ts";
import { connectDedicated, type Db } from "../db/index.ts";

export interface PubSub {
  /**
   * Hears every ring committed after it returns, by any process. Rings are lost while the database is away, so
   * `onReconnect` is the time to read what was missed. Returns the function that stops listening.
   */
  subscribe(channel: string, onRing: (payload: string) => void, onReconnect?: () => void): () => void;
  /** The same for one payload alone, at no cost to other rings. A reconnection counts as a ring. */
  subscribeTo(channel: string, payload: string, onRing: () => void): () => void;
  close(): Promise<void>;
}

interface Listener {
  onRing(payload: string): void;
  onReconnect?(): void;
}

// All channels share one of Postgres's, so that listening needs no round trip during which a ring could be missed.
const SHARED_CHANNEL = "stagecraft";
const RETRY_MS = 500;

/** Every server and worker keeps one connection of this name. */
export const PUBSUB_APPLICATION = "stagecraft doorbell";

/** Inside a transaction, rings when that commits. Postgres limits a payload to about 7,900 bytes. */
export async function publish(db: Db, channel: string, payload: string): Promise<void> {
  await sql`select ${publishing(channel, payload)}`.execute(db);
}

/** A ring as part of a larger statement, which saves a round trip. */
export function publishing(channel: string, payload: string | Expression<string>): Expression<unknown> {
  return sql`pg_notify(${SHARED_CHANNEL}, ${`${channel} `}::text || ${payload}::text)`;
}

export async function openPubSub(url: string, log: Log): Promise<PubSub> {
  /** A topic is a channel, or a whole message. */
  const topics = new Map<string, Set<Listener>>();
  let closed = false;

  function add(topic: string, listener: Listener): () => void {
    topics.set(topic, (topics.get(topic) ?? new Set()).add(listener));
    return () => {
      const listeners = topics.get(topic);
      if (listeners?.delete(listener) && listeners.size === 0) topics.delete(topic);
    };
  }

  function tellEach(topic: string, tell: (listener: Listener) => void): void {
    for (const listener of [...(topics.get(topic) ?? [])]) {
      try {
        tell(listener);
      } catch (error) {
        log.error({ err: error, topic }, "A pubsub listener failed");
      }
    }
  }

  function hear(message: string): void {
    const gap = message.indexOf(" ");
    const [rung, payload] = [message.slice(0, gap), message.slice(gap + 1)];
    for (const topic of [rung, message]) tellEach(topic, ({ onRing }) => onRing(payload));
  }

  async function reconnect(): Promise<void> {
    if (!closed) log.warn("Lost the connection to the database; reconnecting");
    while (!closed) {
      try {
        client = await listen(url, hear, reconnect);
        if (closed) return await client.end();
        for (const topic of [...topics.keys()]) tellEach(topic, ({ onReconnect }) => onReconnect?.());
        return;
      } catch {
        await sleep(RETRY_MS);
      }
    }
  }

  let client = await listen(url, hear, reconnect);
  return {
    subscribe: (channel, onRing, onReconnect) => add(channel, { onRing, onReconnect }),
    subscribeTo: (channel, payload, onRing) => add(`${channel} ${payload}`, { onRing, onReconnect: onRing }),
    close(): Promise<void> {
      closed = true;
      return client.end();
    },
  };
}

async function listen(url: string, hear: (message: string) => void, onEnd: () => void): Promise<pg.Client> {
  const client = await connectDedicated(url, { name: PUBSUB_APPLICATION });
  client.on("notification", ({ payload }) => hear(payload ?? ""));
  await client.query(`listen ${SHARED_CHANNEL}`);
  return client.once("end", onEnd);
}
