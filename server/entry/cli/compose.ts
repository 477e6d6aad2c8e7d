import { runHost } from "../../features/execution/index.ts";
import { createLog, publicOrigin, type Settings } from "../../platform/config/index.ts";
import { openPubSub } from "../../platform/pubsub/index.ts";
import type { Roles, Services } from "../../platform/rpc/index.ts";
import { createSandbox } from "../../platform/sandbox/index.ts";
import { FEATURES, type HttpServer, openServices, startHttpServer } from "../http/index.ts";
import { assemble } from "./assemble.ts";
import { openWorkspace } from "./open-workspace.ts";

export interface Stagecraft {
  services: Services;
  http: HttpServer | undefined;
  close(): Promise<void>;
}

/** The composition root. */
export function startStagecraft(
  settings: Settings,
  roles: Roles,
  now: () => Date = () => new Date(),
): Promise<Stagecraft> {
  return assemble(async (defer) => {
    // The sandbox tests itself while the database starts. Its failure is reported below, where it is awaited.
    const sandboxing = createSandbox({ backend: settings.sandbox, log: createLog(settings.logLevel) });
    sandboxing.catch(() => undefined);
    const workspace = await openWorkspace(settings, defer);
    const { databaseUrl, log } = workspace;

    const pubsub = await openPubSub(databaseUrl, log, { hearsPresence: roles.web });
    defer(pubsub.close);

    const sandbox = await sandboxing;
    defer(() => sandbox.close());

    const services = await openServices({ ...workspace, now, pubsub, sandbox, features: FEATURES }, defer);
    for (const feature of services.features) await feature.start?.(services, roles);
    const http = roles.web ? await startHttpServer(services) : undefined;
    if (http) defer(http.close);

    if (roles.worker) {
      const origin = publicOrigin({ ...settings, port: http?.port ?? settings.port });
      const worker = await services.kernel.startWorker({ ...services, origin }, runHost(services));
      defer(worker.close);
    }

    return { services, http };
  });
}
