import type { FastifyInstance } from "fastify";
import { z } from "zod";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { type ChildApp, exportText, fitsAnImport } from "../../../shared/app/export-text.ts";
import { stringifyJson } from "../../../shared/json.ts";
import { appsRunBy } from "../../../shared/kinds/registry.ts";
import { LIMITS } from "../../../shared/limits.ts";
import type { Db } from "../../platform/db/index.ts";
import { type Actor, aboutApp, parseJsonBody, Refusal, requestActor, type Services } from "../../platform/rpc/index.ts";
import { type AppRow, findApp, requireApp, runningVersion } from "./access.ts";
import { storedDefinitionSchema } from "./app-reply.ts";
import { loadDefinition } from "./versions/load-definition.ts";

export const MOST_CHILDREN = 200;

/** Stands for the answers that an import sends beside the file. */
const ROOM_FOR_ANSWERS = "0,".repeat(2000);

function tooLarge(): Refusal {
  const wayOut = "Export it alone, with `children=false`, and each of those by itself. Then import them first.";
  return new Refusal("too_large", `With the Apps that it runs, this App is more than an import takes. ${wayOut}`);
}

async function requireImportable(text: string): Promise<void> {
  if (!fitsAnImport(text)) throw tooLarge();
  await parseJsonBody(`[${ROOM_FOR_ANSWERS}${text}]`).catch((error: unknown) => {
    throw error instanceof Refusal ? tooLarge() : error;
  });
}

/** A token for one App reads no other. */
export async function findOpenApp(db: Db, actor: Actor, id: string): Promise<AppRow | undefined> {
  const app = actor.token?.app_id ? undefined : await findApp(db, actor, id);
  return app?.archived_at ? undefined : app;
}

/** Every version below `root` that the actor may open, once, in the order in which the stages come to them. */
async function childAppsOf(db: Db, actor: Actor, root: AppDefinition): Promise<ChildApp[]> {
  const children = new Map<string, ChildApp>();
  const rows = new Map<string, AppRow | undefined>();
  const parents = [root];
  let size = 0;
  // The loop also visits what it adds.
  for (const { stages } of parents) {
    for (const { app_id, app_version } of stages.flatMap(appsRunBy)) {
      if (!rows.has(app_id)) rows.set(app_id, await findOpenApp(db, actor, app_id));
      const app = rows.get(app_id);
      const version = app && (app_version ?? runningVersion(app));
      if (!app || !version || version > app.current_version) continue;
      const key = `${app_id} ${version}`;
      const child = children.get(key) ?? { app_id, definition: await loadDefinition(db, app_id, version) };
      if (!children.has(key)) {
        parents.push(child.definition);
        size += stringifyJson(child.definition).length;
        if (children.size === MOST_CHILDREN || size > LIMITS.definitionBytes) throw tooLarge();
      }
      children.set(key, { ...child, ...(app_version === undefined ? { unpinned: true } : { app_version }) });
    }
  }
  return [...children.values()];
}

const exportSchema = storedDefinitionSchema.and(
  z.object({ child_apps: z.array(z.looseObject({ app_id: z.string() })).optional() }),
);

/** A plain route, because its bytes are the contract. */
export function registerExportRoutes(fastify: FastifyInstance, { db }: Services): void {
  fastify.get<{ Params: { id: string }; Querystring: { version?: string; children?: string } }>(
    "/api/apps/:id/export",
    {
      config: {
        token: ["read", aboutApp("id")],
        summary: "Export an App as a file that diffs well",
        query: z.object({
          version: z.int32().min(1).optional().describe("The current one when left out"),
          children: z.boolean().optional().describe("False leaves out the Apps that it runs"),
        }),
        reply: [{ status: 200, description: "The definition, and the Apps that it runs", schema: exportSchema }],
      },
    },
    async (request, reply) => {
      const actor = requestActor(request);
      const app = await requireApp(db, actor, request.params.id, "read");
      const version = Number(request.query.version || app.current_version);
      if (!Number.isInteger(version)) throw new Refusal("bad_request", "`version` must be a whole number.");
      const wanted = request.query.children || "true";
      if (!/^(true|false|1|0)$/.test(wanted)) throw new Refusal("bad_request", "`children` must be true or false.");
      const definition = await loadDefinition(db, app.id, version);
      const children = /true|1/.test(wanted) ? await childAppsOf(db, actor, definition) : [];
      const text = exportText(definition, children);
      if (children.length > 0) await requireImportable(text);
      return reply.type("application/json").send(text);
    },
  );
}
