import { z } from "zod";
import type { AppDefinition } from "../../../../shared/app/definition.ts";
import { diffDefinitions } from "../../../../shared/change/diff.ts";
import { summarize } from "../../../../shared/change/summarize.ts";
import { type Db, newId, storableJson, storableText } from "../../../platform/db/index.ts";
import {
  type Caller,
  insertApp,
  loadDefinition,
  lockApp,
  requireApp,
  saveVersion,
  storedDefinitionSchema,
} from "../../apps/index.ts";
import type { ChatChange } from "../chat-change.ts";
import type { ChangeBase } from "../tables.ts";

/** What the builder's work is based on: a version, or the draft as the builder found it. */
export const baseSchema = z.union([
  z.object({
    app_id: z.string(),
    version: z.number(),
    /** The builder made the App in this turn. */
    is_own: z.boolean(),
  }),
  z.object({ app_id: z.string(), draft: storedDefinitionSchema, is_own: z.literal(false) }),
]);
export type Base = z.output<typeof baseSchema>;

/**
 * Takes a valid definition. A new App is saved, and a change to an existing one is only proposed. Until the turn
 * that made an App ends, it is the builder's to mend, unless someone has saved it meanwhile.
 */
export async function handIn(
  change: ChatChange,
  caller: Caller,
  { base, definition, step }: { base: Base | null; definition: AppDefinition; step: string },
): Promise<{ base: Base; text: string }> {
  const { db, actor, capabilities } = caller;
  if (!base) {
    const { id, name } = await insertApp(caller, definition, { source: "chat", summary: "Built in chat" });
    change.chat.kind = "build";
    change.chat.app_id = id;
    change.messages.push({ role: "app", app_id: id, text: name });
    return { base: { app_id: id, version: 1, is_own: true }, text: `Saved ${name} as a new App, with the id ${id}.` };
  }
  const { id: appId } = await requireApp(db, actor, base.app_id, "edit");
  if (base.is_own && (await lockApp(db, appId)) === base.version) {
    const { version } = await saveVersion(db, { appId, actor, definition, source: "chat", capabilities });
    return { base: { ...base, version }, text: `Saved as v${version} of ${appId}.` };
  }
  return { base, text: await propose(change, base, definition, step) };
}

export async function loadBase(db: Db, base: ChangeBase): Promise<AppDefinition> {
  return "draft" in base ? base.draft : loadDefinition(db, base.app_id, base.version);
}

/** A proposal builds on the open one, and so replaces it. */
export async function propose(
  { db, chat, messages }: ChatChange,
  base: ChangeBase,
  definition: AppDefinition,
  step: string,
): Promise<string> {
  await db
    .updateTable("chat_proposals")
    .set({ status: "replaced" })
    .where((eb) => eb.and({ chat_id: chat.id, kind: "change", status: "pending" }))
    .execute();
  const changes = diffDefinitions(await loadBase(db, base), definition);
  if (changes.length === 0) return "That is the App as it already is, so there is nothing to propose.";
  const [id, summary] = [newId("prop"), storableText(summarize(changes))];
  const proposed = {
    kind: "change",
    summary,
    ...("draft" in base ? { base_draft: storableJson(base.draft) } : { base_version: base.version }),
    definition: storableJson(definition),
  } as const;
  await db
    .insertInto("chat_proposals")
    .values({ id, chat_id: chat.id, turn: chat.turn, step, ...proposed })
    .execute();
  messages.push({ role: "proposal", proposal_id: id, text: summary });
  return `Proposed, and waiting for the user's approval: ${summary}.`;
}
