import type { Db } from "../../platform/db/index.ts";
import type { Actor } from "../../platform/rpc/index.ts";
import { type Affected, peopleBehind } from "../apps/index.ts";
import { notify, resolveNotices } from "./notices.ts";

/** Whoever made the change knows of it. The notice is resolved when its automation can go on. */
export async function noticeStop(db: Db, actor: Actor, { automation, stop }: Affected): Promise<void> {
  const { kind, id, app_id, owner_id, name } = automation;
  const topic = `stopped:${id}`;
  if (!stop) return resolveNotices(db, topic, app_id);
  const news = {
    app_id,
    topic,
    title: `The ${kind} “${name}” has stopped`,
    body: stop.cause,
    path: stop.canOpen ? automation.path : "/automations",
  };
  for (const user_id of (await peopleBehind(db, owner_id)).sort()) {
    if (user_id !== actor.id) await notify(db, { ...news, user_id, kind: "failure" });
  }
}
