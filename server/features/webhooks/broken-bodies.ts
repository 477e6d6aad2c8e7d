import { breakage } from "../../../shared/app/breakage.ts";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import type { Problem } from "../../../shared/app/problem.ts";
import { bodyIssues, translateBody } from "../../../shared/webhooks.ts";
import { usersView } from "../accounts/index.ts";
import { type Caller, loadDefinition } from "../apps/index.ts";

/** A warning for each webhook whose body names something that `definition` lacks. Only its own people read what. */
export async function brokenBodies(
  { db, actor }: Caller,
  appId: string,
  definition: AppDefinition,
): Promise<Problem[]> {
  const webhooks = await db
    .selectFrom("webhooks")
    .innerJoin(usersView, "users.id", "owner_id")
    .select(["owner_id", "body", "body_version", "users.name as owner_name"])
    .where((eb) => eb.and({ app_id: appId, enabled: true }))
    .orderBy("webhooks.created_at")
    .execute();
  const warnings: Problem[] = [];
  for (const { owner_id, owner_name, body, body_version } of webhooks) {
    if (!body) continue;
    const written = await loadDefinition(db, appId, body_version);
    const [misfit] = bodyIssues(translateBody(body, written, definition), definition);
    if (!misfit) continue;
    const own = { [actor.id]: "your webhook", [appId]: "the App’s webhook" }[owner_id];
    const message = own
      ? `The body of ${own} does not fit this version. ${misfit.message}`
      : `The body of a webhook of ${owner_name} does not fit this version.`;
    warnings.push(breakage("breaks_webhook", message));
  }
  return warnings;
}
