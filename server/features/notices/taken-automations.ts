import type { Automation } from "../../../shared/team/automation.ts";
import type { Db } from "../../platform/db/index.ts";
import type { Actor } from "../../platform/rpc/index.ts";
import { isAppAccount } from "../accounts/index.ts";
import { editorIdsOf, loadApp } from "../apps/index.ts";
import { notify } from "./notices.ts";

/** For a handover, with the automation as it was. One that was the App's leaves the other editors' lists, and they hear why. */
export async function noticeTaking(
  trx: Db,
  taker: Actor,
  { kind, id, app_id, owner_id, name }: Pick<Automation, "kind" | "id" | "app_id" | "owner_id" | "name">,
): Promise<void> {
  if (!isAppAccount(owner_id)) return;
  const news = {
    ...{ app_id, topic: `taken:${id}`, path: "/automations" },
    title: `${taker.name} made the ${kind} “${name}” of ${(await loadApp(trx, app_id)).name} their own`,
    body: "It no longer belongs to the App, so only they see it and what it does from now on. They can hand it over again.",
  };
  for (const user_id of (await editorIdsOf(trx, app_id)).sort())
    if (user_id !== taker.id) await notify(trx, { ...news, user_id, kind: "handover" });
}
