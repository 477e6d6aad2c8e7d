import { sql } from "kysely";
import { runsView } from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";
import type { AccessChange, Loss } from "../apps/index.ts";
import { audienceNow, widestAudience } from "./open-share.ts";

type App = AccessChange["before"];

export async function linkLosses(db: Db, change: AccessChange): Promise<Loss[]> {
  return [...(await visitorLosses(db, change)), ...(await shareLosses(db, change))];
}

function takesVisitors({ public_link, run_role, archived_at }: App): boolean {
  return public_link && run_role === "everyone" && archived_at === null;
}

async function visitorLosses(db: Db, { before, after, replacesLink }: AccessChange): Promise<Loss[]> {
  const closes = takesVisitors(before) && !takesVisitors(after);
  if (!closes && !replacesLink) return [];
  const { runs, unfinished } = await db
    .selectFrom("visits")
    .innerJoin("public_links", "token", "link_token")
    .innerJoin(runsView, "runs.id", "run_id")
    .select([
      sql<number>`count(*)::int`.as("runs"),
      sql<number>`count(*) filter (where ended_at is null)::int`.as("unfinished"),
    ])
    .where("public_links.app_id", "=", before.id)
    .where("runs.app_id", "=", before.id)
    .executeTakeFirstOrThrow();
  const pages = runs === 1 ? "The page of 1 visitor’s run closes" : `The pages of ${runs} visitors’ runs close`;
  const messages = [
    closes && after.public_link && `The public link closes${after.archived_at ? "" : ", since a visitor has no role"}.`,
    runs > 0 && `${pages} ${replacesLink ? "for good" : "until the link opens again"}.`,
    unfinished > 0 &&
      (unfinished === 1
        ? "1 run is still under way. It goes on, but its visitor will not see the result."
        : `${unfinished} runs are still under way. They go on, but their visitors will not see the results.`),
  ];
  return messages.flatMap((message): Loss[] => (message ? [{ kind: "public_link", message }] : []));
}

async function shareLosses(db: Db, { before, after }: AccessChange): Promise<Loss[]> {
  const [was, is] = [widestAudience(before), after.archived_at ? "nobody" : widestAudience(after)];
  if (is === was || is === "anyone" || was === "nobody") return [];
  const groups = await db
    .selectFrom("shares")
    .innerJoin(runsView, "runs.id", "run_id")
    .select(["audience", sql<number>`count(*)::int`.as("count")])
    .where("runs.app_id", "=", before.id)
    .where((eb) => eb("expires_at", "is", null).or("expires_at", ">", new Date()))
    .groupBy("audience")
    .execute();
  const narrowed = groups.filter((group) => audienceNow(group, was) !== audienceNow(group, is));
  const count = narrowed.reduce((sum, group) => sum + group.count, 0);
  if (count === 0) return [];
  const links = count === 1 ? "1 link to a run or an artifact" : `${count} links to runs and artifacts`;
  return [
    { kind: "share_links", message: `${links} will ${is === "members" ? "open only for members" : "no longer open"}.` },
  ];
}
