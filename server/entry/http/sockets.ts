import type { Server as HttpServer } from "node:http";
import { type Namespace, Server, type Socket } from "socket.io";
import { socketParser } from "../../../shared/socket-parser.ts";
import { identify, onSignOut } from "../../features/accounts/index.ts";
import {
  type Actor,
  INTERNAL_ERROR,
  notSignedIn,
  type Services,
  type TokenRule,
  tokenRefusal,
} from "../../platform/rpc/index.ts";
import { foreignRefusal } from "./guard.ts";

const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** A moving cursor sends 200 in that time. */
const MOST_EVENTS = 1000;
const EVENT_WINDOW_MS = 10_000;

/** Every namespace, present or future, admits only the signed-in, and finds them in `socket.data.actor`. */
export function createSockets(http: HttpServer, services: Services): Server {
  const io = new Server(http, {
    serveClient: false,
    parser: socketParser,
    allowRequest(request, answer) {
      const refusal = foreignRefusal(request.headers, services.settings);
      answer(refusal?.message, !refusal);
    },
  });
  guardNamespace(io.sockets, services);
  io.on("new_namespace", (namespace) => guardNamespace(namespace, services));
  return io;
}

function guardNamespace(namespace: Namespace, services: Services): void {
  namespace.use(async (socket, next) => {
    try {
      const { actor } = await identify(services, socket.handshake.headers);
      socket.data.actor = actor;
      next(
        actor ? await tokenRefusal(services.db, actor, ruleFor(services, namespace.name), undefined) : notSignedIn(),
      );
    } catch (error) {
      services.log.error({ err: error }, "A socket could not be identified");
      next(new Error(INTERNAL_ERROR));
    }
  });
  namespace.on("connection", (socket) => {
    limitEvents(socket);
    holdToToken(socket, socket.data.actor, services);
  });
  onSignOut(services.pubsub, (userId) => {
    for (const socket of namespace.sockets.values()) {
      if (userId === undefined || userId === socket.data.actor.id) void dropIfSignedOut(socket, services);
    }
  });
}

function ruleFor({ features }: Pick<Services, "features">, name: string): TokenRule | undefined {
  return features.map(({ socketRules }) => socketRules?.[name]).find(Boolean);
}

/** Closes the transport of a socket that floods, so an honest client reconnects and catches up. */
function limitEvents(socket: Socket): void {
  let [since, count] = [performance.now(), 0];
  socket.use((_event, next) => {
    if (performance.now() - since > EVENT_WINDOW_MS) [since, count] = [performance.now(), 0];
    if (++count <= MOST_EVENTS) next();
    else socket.conn.close();
  });
}

/** Drops the events that a token does not reach, and the socket itself when the token expires. */
function holdToToken(socket: Socket, actor: Actor, { db, log, features }: Services): void {
  if (!actor.token) return;
  // A check may take a query, and the event after it must not overtake it.
  let turn = Promise.resolve();
  socket.use(([event, input, reply], next) => {
    turn = turn
      .then(async () => {
        if (!(await tokenRefusal(db, actor, ruleFor({ features }, `${socket.nsp.name} ${event}`), input))) next();
        else if (typeof reply === "function") reply({ ok: false });
      })
      .catch((error: unknown) => {
        log.warn({ err: error }, "A socket's token could not be checked");
        socket.conn.close();
      });
  });
  const { expires_at } = actor.token;
  if (!expires_at) return;
  const expiry = setTimeout(() => socket.conn.close(), Math.min(expires_at.getTime() - Date.now(), LONGEST_TIMER_MS));
  socket.once("disconnect", () => clearTimeout(expiry));
}

/** Closes the transport, so a client that has a new session by now reconnects with it. */
async function dropIfSignedOut(socket: Socket, services: Services): Promise<void> {
  const caller = await identify(services, socket.handshake.headers).catch(() => undefined);
  if (!caller?.actor) socket.conn.close();
}
