import { isRecord } from "../../../../shared/json.ts";
import type { RestRoute } from "../../../platform/rpc/procedure.ts";
import { listProcedures } from "../features.ts";
import type { ApiClient } from "../testing/api-client.ts";
import type { Enter } from "./row.ts";
import type { Scene } from "./scene.ts";

interface Reply {
  status: number;
  /** A success as it was sent, before it became 200. */
  sent?: number;
  text: string;
}

/** One way to reach an operation. */
export interface Door {
  name: string;
  /** Whether getting through may change the scene. */
  writes: boolean;
  knock(client: ApiClient, input: unknown, scene: Scene): Promise<Reply>;
}

export function doorsOf(operation: string, enter?: Enter): Door[] {
  const [verb = "", path = "", event] = operation.split(" ");
  if (verb === "SOCKET") return [roomDoor(path, event, enter)];
  if (path) return [routeDoor({ method: verb, path })];
  const procedure = listProcedures().find(({ name }) => name === operation);
  const writes = procedure?.type === "mutation";
  const trpc: Door = {
    name: "tRPC",
    writes,
    knock: (client, input) => send(client, `/trpc/${operation}`, "POST", input),
  };
  return procedure?.meta.rest ? [trpc, { ...routeDoor(procedure.meta.rest), writes }] : [trpc];
}

function routeDoor({ method, path, body }: Pick<RestRoute, "path" | "body"> & { method: string }): Door {
  return {
    name: `${method} ${path}`,
    writes: method !== "GET",
    knock(client, input) {
      const values = new Map(Object.entries(isRecord(input) ? input : {}));
      const url = path.replace(/:(\w+)/g, (_, key) => {
        const value = values.get(key);
        if (value === undefined) throw new Error(`The row gives no ${key} for ${path}.`);
        values.delete(key);
        return encodeURIComponent(String(value));
      });
      if (method === "POST" || method === "PUT") {
        return send(client, url, method, body ? values.get(body) : Object.fromEntries(values));
      }
      const query = new URLSearchParams([...values].map(([key, value]) => [key, String(value)]));
      return send(client, `${url}?${query}`, method);
    },
  };
}

async function send(client: ApiClient, url: string, method: string, body?: unknown): Promise<Reply> {
  const form = formOf(body);
  const response = await client.fetch(url, {
    method,
    redirect: "manual",
    body: form ?? JSON.stringify(body),
    headers: form || method === "GET" ? {} : { "content-type": "application/json" },
  });
  const text = await response.text();
  return response.status < 400 ? { status: 200, sent: response.status, text } : { status: response.status, text };
}

function formOf(body: unknown): FormData | undefined {
  if (!isRecord(body) || !(body.file instanceof Blob)) return undefined;
  const form = new FormData();
  form.set("file", body.file);
  return form;
}

function roomDoor(namespace: string, event: string | undefined, enter: Enter | undefined): Door {
  return {
    name: "socket",
    writes: false,
    async knock(client, input, scene) {
      const socket = await client.socket(namespace).catch(() => undefined);
      if (!socket) return { status: 401, text: "" };
      const heard: unknown[] = [];
      socket.onAny((...news) => heard.push(news));
      try {
        const isIn = enter ? await enter(socket, input, scene) : !event || (await socket.emitWithAck(event, input)).ok;
        return { status: isIn ? 200 : 404, text: JSON.stringify(heard) };
      } finally {
        socket.close();
      }
    },
  };
}
