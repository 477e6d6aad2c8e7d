import type { SkillDescription } from "../../shared/app/capabilities.ts";
import { createSessions } from "../accounts/sessions.ts";
import { answerChat } from "../chat/turn/answer-chat.ts";
import { ANSWER_CHAT, replaceLostTurns } from "../chat/turn/queue.ts";
import { checkSweep, checkTasks } from "../checks/check-jobs.ts";
import { publicOrigin } from "../config/address.ts";
import { createLog } from "../config/log.ts";
import type { Settings } from "../config/settings.ts";
import { connectSkills } from "../connects/connect-skills.ts";
import { openDoorbell } from "../db/doorbell.ts";
import { writeOffLapsedReservations } from "../engine/reservations.ts";
import { startWorker } from "../engine/worker.ts";
import { type HttpServer, startHttpServer } from "../http/http-server.ts";
import { adoptMailSetting } from "../mail/mail-server.ts";
import { createModels } from "../models/models.ts";
import type { Services } from "../rpc/context.ts";
import { forgetOldRequests } from "../rpc/idempotency.ts";
import { indexRuns } from "../runs/search/index-runs.ts";
import { createSandbox } from "../sandbox/create-sandbox.ts";
import { tickSchedules } from "../schedules/tick-schedules.ts";
import { builtInSkills } from "../skills/built-in-skills.ts";
import { ownSkills } from "../skills/own/own-skills.ts";
import { openSkills } from "../skills/skills.ts";
import { openWorkshop } from "../skills/workshop.ts";
import { assemble } from "./assemble.ts";
import { deliveryTasks } from "./delivery-tasks.ts";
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

    const doorbell = await openDoorbell(databaseUrl, log);
    defer(doorbell.close);

    const sandbox = await sandboxing;
    defer(() => sandbox.close());
    const workshop = openWorkshop(workspace, sandbox);
    defer(() => workshop.mcp.close());
    // biome-ignore format: one source a line
    const skills = await openSkills({ ...workspace, doorbell }, [
      builtInSkills({ ...workspace, sandbox }),
      ownSkills(workspace, workshop),
      connectSkills(workspace),
    ]);
    defer(skills.close);

    const services: Services = {
      ...workspace,
      now,
      doorbell,
      sessions: createSessions(workspace),
      skills,
      workshop,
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
      const models = createModels(services);
      const worker = await startWorker({
        ...services,
        models,
        sandbox,
        concurrency: settings.concurrency,
        tasks: {
          [ANSWER_CHAT]: (payload, { crew }) => answerChat(services, crew, payload),
          ...deliveryTasks({ ...services, origin }),
          ...checkTasks(services, models),
        },
        chores: [
          { everyMs: 10_000, run: () => replaceLostTurns(services.db) },
          { everyMs: 1000, run: (stopping) => tickSchedules(services, stopping) },
          { everyMs: 2000, run: () => writeOffLapsedReservations(services.db) },
          { everyMs: 600_000, run: () => forgetOldRequests(services.db) },
          { everyMs: 1000, run: (stopping) => indexRuns(services.db, stopping) },
          checkSweep(services),
        ],
      });
      defer(worker.close);
    }

    return { services, http };
  });
}
