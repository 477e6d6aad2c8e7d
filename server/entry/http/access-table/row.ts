import type { Socket } from "socket.io-client";
import type { Access } from "./access.ts";
import type { Scene } from "./scene.ts";

/** Asks to be let into a room whose event is not answered with `{ ok }`, and says whether it was. */
export type Enter = (socket: Socket, input: unknown, scene: Scene) => Promise<boolean>;

/** Any function in `input`, at any depth, is a `Fixture`, and is replaced by what it makes. */
export type Row = [access: Access, input?: unknown, enter?: Enter];

/**
 * A key is a procedure, like `apps.get`, which is tried over REST too; a plain route, like `POST /api/files`; or a
 * room, like `SOCKET /runs watch unwatch`: its namespace, the event that enters it, and its other events.
 * A remark after a comma makes a second row for the same operation.
 */
export type Rows = Record<string, Row>;
