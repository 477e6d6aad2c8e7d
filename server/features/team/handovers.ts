import { z } from "zod";
import { type Dependent, describeDependent, shownDependentSchema } from "../../../shared/team/dependent.ts";
import { type Db, storableJson, storableText } from "../../platform/db/index.ts";
import { type Actor, Refusal, timestampSchema } from "../../platform/rpc/index.ts";
import { usersView } from "../accounts/index.ts";
import type { Removal } from "../apps/index.ts";
import { notify } from "../notices/index.ts";
import { shownTo, sightOf } from "./dependents.ts";

const MOST_IN_A_NOTICE = 12;

/** A notice has one link, so the whole list, with a link for each, is kept for the page that it opens. */
export async function tellHeir(
  { db, member, heir }: Pick<Removal, "db" | "member" | "heir">,
  dependents: Dependent[],
): Promise<void> {
  const taken = dependents.filter(({ fate }) => fate === "passes" || fate === "paused" || fate === "fails");
  if (taken.length === 0) return;
  const items = shownTo(await sightOf(db, heir), taken);
  await db
    .insertInto("handovers")
    .values({ member_id: member.id, heir_id: heir.id, items: storableJson(items) })
    .execute();
  const stopped = items.filter(({ fate }) => fate !== "passes");
  const lines = [...stopped, ...items.filter(({ fate }) => fate === "passes")].map(describeDependent);
  const more = lines.length > MOST_IN_A_NOTICE ? [`And ${lines.length - MOST_IN_A_NOTICE} more.`] : [];
  await notify(db, {
    ...{ user_id: heir.id, app_id: null, topic: `handover:${member.id}`, kind: "handover" },
    title: `You took over from ${member.name}${stopped.length > 0 ? ", and some of it needs you" : ""}`,
    body: [...lines.slice(0, MOST_IN_A_NOTICE), ...more].join("\n"),
    path: `/settings/members?handover=${member.id}`,
  });
}

export const handoverSchema = z.object({
  member_name: z.string(),
  created_at: timestampSchema,
  items: z.array(shownDependentSchema),
});

export function readHandover(db: Db, actor: Actor, memberId: string): Promise<z.input<typeof handoverSchema>> {
  return db
    .selectFrom("handovers")
    .innerJoin(usersView, "users.id", "member_id")
    .select(["users.name as member_name", "handovers.created_at", "items"])
    .where("member_id", "=", storableText(memberId))
    .where("handovers.heir_id", "=", actor.id)
    .executeTakeFirstOrThrow(() => new Refusal("not_found", "You took nothing over from this member."));
}
