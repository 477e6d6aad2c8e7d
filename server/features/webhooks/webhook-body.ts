import { sourceType } from "../../../shared/app/port-types.ts";
import { renderValue } from "../../../shared/language/template.ts";
import { type BodyTemplate, bodyIssues, namesUsed, translateBody } from "../../../shared/webhooks.ts";
import { findArtifacts, type RunRow, readContent, runDuration } from "../../kernel/index.ts";
import { contentToValue } from "../../platform/content/index.ts";
import { Refusal, type WorkerServices } from "../../platform/rpc/index.ts";
import { loadDefinition, runDefinition } from "../apps/index.ts";
import { artifactLink, type LinkGrant, linkedResults } from "./artifact-links.ts";
import { scheduleIdOf } from "./deliveries.ts";
import type { WebhookRow } from "./tables.ts";

const INLINE_BYTES = 1024 * 1024;

const pageOf = (origin: string, run: RunRow): string => `${origin}/apps/${run.app_id}/runs/${run.id}`;

/** The same on every attempt, since its links count from `queuedAt`. Refuses a template that this run cannot fill. */
export async function webhookBody(
  services: WorkerServices,
  webhook: WebhookRow,
  run: RunRow,
  queuedAt: Date,
): Promise<unknown> {
  const { db, origin } = services;
  const grant = { origin, webhookId: webhook.id, from: queuedAt };
  if (webhook.body) return fillTemplate(services, grant, run, webhook.body, webhook.body_version);
  const { id, app_id, app_version, status, left_out, trigger, input, error, usage } = run;

  return {
    type: `run.${status}`,
    timestamp: run.ended_at?.toISOString(),
    data: {
      id,
      url: pageOf(origin, run),
      app_id,
      app_name: (await runDefinition(db, run)).name,
      app_version,
      status,
      left_out,
      trigger,
      schedule_id: await scheduleIdOf(services, run),
      input,
      error,
      usage,
      duration_ms: runDuration(run),
      results: await linkedResults(services, grant, run),
    },
  };
}

async function fillTemplate(
  services: WorkerServices,
  grant: LinkGrant,
  run: RunRow,
  written: BodyTemplate,
  writtenFor: number,
): Promise<unknown> {
  const { db } = services;
  const definition = await runDefinition(db, run);
  const body = translateBody(written, await loadDefinition(db, run.app_id, writtenFor), definition);
  const [misfit] = bodyIssues(body, definition);
  if (misfit) throw new Refusal("invalid", `The webhook's body does not fit v${run.app_version}. ${misfit.message}`);

  const used = new Set(namesUsed(body));
  const stages: Record<string, object> = Object.create(null);
  const links: Record<string, object> = Object.create(null);
  for (const artifact of await findArtifacts(db, { run_id: run.id, role: "output" })) {
    const { id, stage_id, def_id, size, format } = artifact;
    const source = `${stage_id}.${def_id}`;
    links[stage_id] = { ...links[stage_id], [def_id]: artifactLink(services, grant, id) };
    if (!used.has(`stages.${source}`)) continue;
    if (size > INLINE_BYTES) {
      throw new Refusal("too_large", `${source} is over 1 MB, too large for a body. Send {{links.${source}}} instead.`);
    }
    const value = contentToValue(await readContent(db, artifact), sourceType(definition, source) ?? { format });
    stages[stage_id] = { ...stages[stage_id], [def_id]: value };
  }
  const { id, status, left_out, app_version, error, input } = run;
  const facts = {
    id,
    status,
    left_out,
    app_version,
    app_name: definition.name,
    error: error?.message,
    url: pageOf(grant.origin, run),
  };
  return renderValue(body, { values: { run: facts, input, stages, links } });
}
