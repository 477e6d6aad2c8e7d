import type { SkillDescription } from "../../../shared/app/capabilities.ts";
import { createSessions } from "../../features/accounts/index.ts";
import { answerChat } from "../../features/chat/turn/answer-chat.ts";
import { ANSWER_CHAT } from "../../features/chat/turn/queue.ts";
import { adoptMailSetting } from "../../features/mail/mail-server.ts";
import { createModels } from "../../features/models/models.ts";
import { startWorker } from "../../kernel/worker.ts";
import { createLog, publicOrigin, type Settings } from "../../platform/config/index.ts";
import { openPubSub } from "../../platform/pubsub/pubsub.ts";
import { forgetOldRequests, type Services } from "../../platform/rpc/index.ts";
import { createSandbox } from "../../platform/sandbox/create-sandbox.ts";
import { openSkills } from "../../tools/catalogue.ts";
import { FEATURES } from "../http/features.ts";
import { type HttpServer, startHttpServer } from "../http/http-server.ts";
import { assemble } from "./assemble.ts";
import { openWorkspace } from "./open-workspace.ts";

export interface Roles {
  web: boolean;
  worker: boolean;
}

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

    const pubsub = await openPubSub(databaseUrl, log);
    defer(pubsub.close);

    const sandbox = await sandboxing;
    defer(() => sandbox.close());
    const skills = await openSkills({ ...workspace, pubsub, sandbox, features: FEATURES });
    defer(skills.close);

    const services: Services = {
      ...workspace,
      now,
      pubsub,
      sessions: createSessions(workspace),
      features: FEATURES,
      models: createModels(workspace),
      skills,
      capabilities: {
        script_langs: sandbox.status.languages,
        get skills(): SkillDescription[] {
          return skills.describe(null);
        },
      },
      sandboxStatus: sandbox.status,
    };

    await adoptMailSetting(services, roles.web);
    const http = roles.web ? await startHttpServer(services) : undefined;
    if (http) defer(http.close);

    if (roles.worker) {
      const origin = publicOrigin({ ...settings, port: http?.port ?? settings.port });
      const forWorker = { ...services, origin };
      const worker = await startWorker({
        ...services,
        sandbox,
        concurrency: settings.concurrency,
        tasks: {
          [ANSWER_CHAT]: (payload, { crew }) => answerChat(services, crew, payload),
          ...Object.assign({}, ...services.features.map((feature) => feature.jobs?.(forWorker))),
        },
        chores: [
          { everyMs: 600_000, run: () => forgetOldRequests(services.db) },
          ...services.features.flatMap((feature) => feature.sweeps?.(forWorker) ?? []),
        ],
      });
      defer(worker.close);
    }

    return { services, http };
  });
}
