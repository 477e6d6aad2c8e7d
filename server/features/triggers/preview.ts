import { z } from "zod";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import type { Field } from "../../../shared/app/field.ts";
import { resolveInput } from "../../../shared/app/form-input.ts";
import { jsonValue } from "../../../shared/json.ts";
import { conditionReferences } from "../../../shared/language/condition.ts";
import type { Issue } from "../../../shared/result.ts";
import { answersFor, type SavedAnswer, saveAnswers } from "../../../shared/schedules/saved-answers.ts";
import type { EventPreview } from "../../../shared/triggers/trigger.ts";
import { today } from "../../platform/config/index.ts";
import { type Actor, Refusal, type Services } from "../../platform/rpc/index.ts";
import { loadDraft, requireApp } from "../apps/index.ts";
import { createUpload, findUploads } from "../files/index.ts";
import { schemaIssues } from "../runs/index.ts";
import { requireVariables, variableSource } from "../variables/index.ts";
import { answersOf, withUploads } from "./answers.ts";
import { openEvent } from "./events.ts";
import { checkMapping, requireEventNames } from "./save-trigger.ts";
import type { TriggerRow } from "./tables.ts";
import { variablesOfTrigger } from "./trigger-variables.ts";
import { targetOf, whyFiltered } from "./verdict.ts";

interface Trial {
  event_id: string;
  when?: string;
  mapping?: SavedAnswer[] | null;
  draft?: boolean;
  fetch_links?: boolean;
}

/** What a stored event would give, under settings that need not be saved. It starts nothing. */
export async function previewEvent(
  services: Services & { actor: Actor },
  saved: TriggerRow,
  { event_id, when = saved.condition, mapping, draft, fetch_links }: Trial,
  signal: AbortSignal,
): Promise<EventPreview> {
  const { db, actor } = services;
  const event = await openEvent(db, saved.id, event_id, actor);
  const definition = await definitionFor(services, saved, draft);
  const issues: Issue[] = [];
  async function noting<T>(work: () => T | Promise<T>): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      issues.push(...(error.issues.length > 0 ? error.issues : [{ path: "", message: error.message }]));
      return undefined;
    }
  }
  const variables = variableSource(db);
  const reason = await noting(async () => {
    requireEventNames("when", conditionReferences(when));
    return (await whyFiltered(when, event, variables)) ?? null;
  });

  const fields = definition.input_schema;
  const upload = fetch_links
    ? async (file: Parameters<typeof createUpload>[2]) => (await createUpload(db, actor.id, file)).id
    : undefined;
  const isPlain = saved.is_plain && !mapping;
  const answers: Record<string, unknown> = {};
  // Field by field, so that one fault hides no other answer.
  for (const part of isPlain ? [fields] : fields.map((field) => [field])) {
    const own =
      (mapping === undefined ? saved.mapping : mapping) && answersWithin(part, fields, mapping ?? saved.mapping ?? []);
    await noting(async () => {
      const upload_ids = await checkMapping(services, own, [definition]);
      const trigger = { ...saved, is_plain: isPlain, mapping: own, upload_ids };
      const values = await requireVariables(variables, variablesOfTrigger({ mapping: own }), "input");
      Object.assign(
        answers,
        await withUploads(services, part, answersOf(trigger, part, event, values), { upload, signal }),
      );
    });
  }
  const resolved = resolveInput(fields, answers, { today: today() });
  const misfits = resolved.ok ? await schemaIssues(fields, resolved.value) : resolved.issues;
  issues.push(...misfits.filter(({ path }) => !issues.some((issue) => issue.path === path)));
  const ids = fields.flatMap(({ id, type }) => (type === "file" ? [answers[id] ?? []].flat().map(String) : []));
  return {
    passes: reason === null,
    reason: reason ?? null,
    input: z
      .record(z.string(), jsonValue)
      .parse(Object.fromEntries(Object.entries(answers).filter(([, value]) => value !== undefined))),
    files: ids.length > 0 ? await findUploads(db, actor.id, ids) : [],
    issues,
  };
}

function answersWithin(part: readonly Field[], fields: readonly Field[], mapping: SavedAnswer[]): SavedAnswer[] {
  return saveAnswers(part, answersFor(fields, mapping));
}

async function definitionFor(
  services: Services & { actor: Actor },
  trigger: TriggerRow,
  isDraft = false,
): Promise<AppDefinition> {
  if (!isDraft) return (await targetOf(services, trigger)).source.definition;
  await requireApp(services.db, services.actor, trigger.app_id, "edit");
  return loadDraft(services.db, trigger.app_id);
}
