import { listProcedures } from "../features.ts";
import type { ApiClient } from "../testing/api-client.ts";
import type { TestServer } from "../testing/test-server.ts";

const BUILT_IN_EVENTS = ["error", "disconnect", "disconnecting"];

/** All that a running server answers to, named as the table names it, with each socket event alone. */
export async function servedOperations(server: TestServer, member: ApiClient): Promise<string[]> {
  const procedures = listProcedures().map(({ name }) => name);
  return [...procedures, ...(await plainRoutes(member)), ...(await socketEvents(server, member))];
}

async function plainRoutes(member: ApiClient): Promise<string[]> {
  const paths: Record<string, Record<string, { operationId?: string }>> = (
    await member.rest("GET", "/api/openapi.json")
  ).body.paths;
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods)
      .flatMap(([method, { operationId }]) => (operationId ? [] : method.toUpperCase().split(",")))
      .map((method) => `${method} ${path.replace(/\{(\w+)\}/g, ":$1")}`),
  );
}

async function socketEvents(server: TestServer, member: ApiClient): Promise<string[]> {
  const found: string[] = [];
  for (const [name, namespace] of server.http?.io._nsps ?? []) {
    const socket = await member.socket(name);
    const events = namespace.sockets.get(socket.id ?? "")?.eventNames() ?? [];
    socket.close();
    const own = events.map(String).filter((event) => !BUILT_IN_EVENTS.includes(event));
    found.push(`SOCKET ${name}`, ...own.map((event) => `SOCKET ${name} ${event}`));
  }
  return found;
}
