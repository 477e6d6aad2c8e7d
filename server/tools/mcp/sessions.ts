import type { McpConnection } from "./connection.ts";

interface Session {
  connection: Promise<McpConnection>;
  users: number;
  timer?: NodeJS.Timeout;
  isNeeded(): Promise<boolean>;
}

const IDLE_MS = 60_000;
/** Each may be a process. */
const MOST_IDLE = 8;

/** Keeps connections open between calls, since a server may be slow to start and may hold state. */
export class McpSessions {
  /** In the order of their last use. */
  readonly #sessions = new Map<string, Session>();
  readonly #closing = new Set<Promise<void>>();

  /** Calls with one `key` share a connection. While `isNeeded`, it is kept however long it is idle. */
  async use<T>(
    key: string,
    open: () => Promise<McpConnection>,
    work: (connection: McpConnection) => Promise<T>,
    isNeeded: () => Promise<boolean> = async () => false,
  ): Promise<T> {
    const known = this.#sessions.get(key);
    const session = known ?? { connection: open(), users: 0, isNeeded };
    this.#sessions.delete(key);
    this.#sessions.set(key, session);
    clearTimeout(session.timer);
    session.users++;
    let connection: McpConnection | undefined;
    try {
      connection = await session.connection;
      if (!known || !connection.ended) return await work(connection);
    } finally {
      session.users--;
      if (!connection || connection.ended) this.#drop(key, session);
      else if (session.users === 0) this.#rest(key, session);
    }
    return this.use(key, open, work, isNeeded);
  }

  async close(): Promise<void> {
    for (const [key, session] of this.#sessions) this.#drop(key, session);
    await Promise.all(this.#closing);
  }

  #rest(key: string, session: Session): void {
    this.#expireLater(key, session);
    const idle = [...this.#sessions].filter(([, { users }]) => users === 0);
    for (const [oldKey, old] of idle.slice(0, -MOST_IDLE)) void this.#expire(oldKey, old);
  }

  #expireLater(key: string, session: Session): void {
    clearTimeout(session.timer);
    session.timer = setTimeout(() => this.#expire(key, session), IDLE_MS).unref();
  }

  async #expire(key: string, session: Session): Promise<void> {
    const isNeeded = await session.isNeeded().catch(() => true);
    if (session.users > 0 || this.#sessions.get(key) !== session) return;
    if (isNeeded) this.#expireLater(key, session);
    else this.#drop(key, session);
  }

  #drop(key: string, session: Session): void {
    clearTimeout(session.timer);
    if (this.#sessions.get(key) === session) this.#sessions.delete(key);
    const closing: Promise<void> = session.connection
      .then((connection) => connection.close())
      .catch(() => {})
      .finally(() => this.#closing.delete(closing));
    this.#closing.add(closing);
  }
}
