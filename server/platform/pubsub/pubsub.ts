import { setTimeout as sleep } from "node:timers/promises";
import { type Expression, sql } from "kysely";
import type pg from "pg";
import type { Log } from "../config/index.ts";
import { connectDedicated, type Db, newId } from "../db/index.ts";

export interface PubSub {
  /**
   * Hears every message committed after it returns, by any process. Messages are lost while the database is away, so
   * `onReconnect` is the time to read what was missed. Returns the function that stops listening.
   */
  subscribe(channel: string, onMessage: (payload: string) => void, onReconnect?: () => void): () => void;
  /** The same for one payload alone, at no cost to other messages. A reconnection counts as a message. */
  subscribeTo(channel: string, payload: string, onMessage: (detail?: unknown) => void): () => void;
  /**
   * For news of what is committed already, or is never stored. This process hears it at once, and the others within
   * moments, many messages to a statement. Postgres commits transactions that notify one at a time, so this is the way
   * for anything frequent. The payload has no line break. Only `subscribeTo` in this process gets the `detail`.
   */
  announce(channel: string, payload: string, detail?: unknown): void;
  close(): Promise<void>;
}

interface Listener {
  onMessage(payload: string, detail: unknown): void;
  onReconnect?(): void;
}

// Channels share those of Postgres, so that subscribing needs no round trip during which a message could be missed.
const TRANSACTIONAL = "stagecraft";
const ANNOUNCED = "stagecraft_news";
/** Cursors move many times a second, and only web processes care. */
export const PRESENCE_CHANNEL = "presence";
const PRESENCE = "stagecraft_presence";

const RETRY_MS = 500;
/** The least time between two statements of announcements. */
const COALESCE_MS = 25;
/** Postgres takes 8,000 bytes. */
const MOST_BYTES = 7950;

/** Every server and worker keeps one connection of this name. */
export const PUBSUB_APPLICATION = "stagecraft pubsub";

/** Inside a transaction, it is sent when that commits. Postgres limits a payload to about 7,900 bytes. */
export function publish(db: Db, channel: string, payload: string): Promise<void> {
  return publishAll(db, [[channel, payload]]);
}

export async function publishAll(db: Db, messages: [channel: string, payload: string][]): Promise<void> {
  const texts = messages.map((message) => message.join(" "));
  if (texts.length > 0) await sql`select pg_notify(${TRANSACTIONAL}, unnest(${texts}::text[]))`.execute(db);
}

/** A message as part of a larger statement, which saves a round trip. */
export function publishing(channel: string, payload: string | Expression<string>): Expression<unknown> {
  return sql`pg_notify(${TRANSACTIONAL}, ${`${channel} `}::text || ${payload}::text)`;
}

export async function openPubSub(url: string, log: Log, { hearsPresence = true } = {}): Promise<PubSub> {
  /** A topic is a channel, or a whole message. */
  const topics = new Map<string, Set<Listener>>();
  /** Marks this process's announcements, which it has heard already. */
  const sender = newId("pub");
  const unsent = new Set<string>();
  let sending: Promise<void> | undefined;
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
        log.error({ err: error, topic }, "A subscriber failed");
      }
    }
  }

  function hear(message: string, detail?: unknown): void {
    const gap = message.indexOf(" ");
    const [channel, payload] = [message.slice(0, gap), message.slice(gap + 1)];
    for (const topic of [channel, message]) tellEach(topic, ({ onMessage }) => onMessage(payload, detail));
  }

  async function listen(): Promise<pg.Client> {
    // Notifying writes nothing that must survive a crash.
    const opened = await connectDedicated(url, { name: PUBSUB_APPLICATION, settings: { synchronous_commit: "off" } });
    opened.on("notification", ({ channel, payload = "" }) => {
      if (channel === TRANSACTIONAL) return hear(payload);
      const [from, ...messages] = payload.split("\n");
      if (from !== sender) for (const message of messages) hear(message);
    });
    const channels = [TRANSACTIONAL, ANNOUNCED, ...(hearsPresence ? [PRESENCE] : [])];
    await opened.query(channels.map((channel) => `listen ${channel}`).join(";"));
    return opened.once("end", reconnect);
  }

  async function reconnect(): Promise<void> {
    if (!closed) log.warn("Lost the connection to the database; reconnecting");
    while (!closed) {
      try {
        client = await listen();
        if (closed) return await client.end();
        for (const topic of [...topics.keys()]) tellEach(topic, ({ onReconnect }) => onReconnect?.());
        return;
      } catch {
        await sleep(RETRY_MS);
      }
    }
  }

  async function send(): Promise<void> {
    while (unsent.size > 0) {
      await sleep(COALESCE_MS);
      const packets = toPackets(sender, [...unsent]);
      unsent.clear();
      const values = [packets.map(({ channel }) => channel), packets.map(({ text }) => text)];
      const text = "select pg_notify(channel, text) from unnest($1::text[], $2::text[]) as packet (channel, text)";
      await client
        .query({ name: "announce", text, values })
        .catch((error: unknown) => log.debug({ err: error }, "Other processes were not told some news"));
    }
    sending = undefined;
  }

  let client = await listen();
  return {
    subscribe: (channel, onMessage, onReconnect) =>
      add(channel, { onMessage: (payload) => onMessage(payload), onReconnect }),
    subscribeTo: (channel, payload, onMessage) =>
      add(`${channel} ${payload}`, { onMessage: (_, detail) => onMessage(detail), onReconnect: onMessage }),
    announce(channel, payload, detail): void {
      const message = `${channel} ${payload}`;
      // A repeat takes the later place, since order may matter.
      unsent.delete(message);
      unsent.add(message);
      sending ??= send();
      hear(message, detail);
    },
    async close(): Promise<void> {
      closed = true;
      await sending;
      await client.end();
    },
  };
}

/** Each packet is its sender and as many messages as fit, a line each. */
function toPackets(sender: string, messages: string[]): { channel: string; text: string }[] {
  const packets: { channel: string; text: string; bytes: number }[] = [];
  for (const message of messages) {
    const channel = message.startsWith(`${PRESENCE_CHANNEL} `) ? PRESENCE : ANNOUNCED;
    const bytes = 1 + Buffer.byteLength(message);
    let packet = packets.findLast((each) => each.channel === channel);
    if (!packet || packet.bytes + bytes > MOST_BYTES) {
      packet = { channel, text: sender, bytes: sender.length };
      packets.push(packet);
    }
    packet.text += `\n${message}`;
    packet.bytes += bytes;
  }
  return packets;
}
