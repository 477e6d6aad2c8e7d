import { runsView } from "../../kernel/queries.ts";
import type { RunRow } from "../../kernel/tables.ts";
import { type Db, storableText } from "../../platform/db/index.ts";
import { type Actor, Refusal } from "../../platform/rpc/index.ts";
import { usersView } from "../accounts/index.ts";
import { appsView, findApp } from "../apps/index.ts";
import { isRunner, requireRun } from "../runs/run-access.ts";
import type { ShareRow } from "./tables.ts";

type Reach = ShareRow["audience"] | "nobody";

export const WIDEST_AUDIENCE = { private: "nobody", team: "members", public: "anyone" } as const;

/** A link narrows with its App, but never widens past what its maker chose. */
export function audienceNow({ audience }: Pick<ShareRow, "audience">, widest: Reach): Reach {
  return widest === "anyone" ? audience : widest;
}

export interface OpenShare extends ShareRow {
  run: RunRow;
  shared_by: string;
  /** Traces and errors quote the definition, so they are for those who may read it anyway. */
  readsApp: boolean;
}

/** The link with this id, if it opens for this viewer now. */
export async function openShare(db: Db, viewer: Actor | null, id: string): Promise<OpenShare> {
  const row = await db
    .selectFrom("shares")
    .innerJoin(runsView, "runs.id", "run_id")
    .innerJoin(appsView, "apps.id", "runs.app_id")
    .innerJoin(usersView, "users.id", "runner_id")
    .selectAll("shares")
    .select(["visibility", "users.name as shared_by"])
    .where("shares.id", "=", storableText(id))
    .where("archived_at", "is", null)
    .where("removed_at", "is", null)
    .executeTakeFirst();
  if (!row) throw new Refusal("not_found", "This link is mistyped, or has been revoked. Ask its sender for a new one.");
  if (row.expires_at && row.expires_at <= new Date()) {
    throw new Refusal("not_found", "This link has expired. Ask its sender for a new one.");
  }
  const run = await requireRun(db, row.run_id);
  const audience = audienceNow(row, WIDEST_AUDIENCE[row.visibility]);
  if (audience === "nobody" && !(viewer && isRunner(viewer, run))) {
    throw new Refusal("forbidden", "The App that this came from is private now, so its links do not open.");
  }
  if (audience === "members" && !viewer) {
    throw new Refusal("unauthorized", "This link is for members of the workspace. Sign in to open it.");
  }
  return { ...row, run, readsApp: viewer !== null && (await findApp(db, viewer, run.app_id)) !== undefined };
}
