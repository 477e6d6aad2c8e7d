import type { FastifyInstance } from "fastify";
import { collectDefaultMetrics, Histogram, Registry } from "prom-client";

export type ProcessMetrics = () => Registry;

/** Times every request to `api`. A route is named by its pattern, so no id or token becomes a label. */
export function measureProcess(api: FastifyInstance): ProcessMetrics {
  const registry = new Registry();
  const requests = new Histogram({
    name: "stagecraft_http_request_seconds",
    help: "How long this process took over API requests, with any time that they asked it to wait.",
    labelNames: ["method", "route", "status"],
    buckets: [0.005, 0.025, 0.1, 0.5, 2, 10],
    registers: [registry],
  });
  api.addHook("onResponse", async ({ method, routeOptions }, { statusCode, elapsedTime }) => {
    requests.observe({ method, route: routeOptions.url, status: statusCode }, elapsedTime / 1000);
  });

  let watchesNode = false;
  return () => {
    // Watching the event loop wakes it a hundred times a second, which a server that nobody scrapes is spared.
    if (!watchesNode) collectDefaultMetrics({ register: registry });
    watchesNode = true;
    return registry;
  };
}
