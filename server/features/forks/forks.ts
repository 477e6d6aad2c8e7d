import type { Resolutions } from "../../../shared/change/clash.ts";
import { Refusal } from "../../platform/rpc/index.ts";
import { requireApp } from "../apps/access.ts";
import type { AppReply } from "../apps/app-reply.ts";
import type { Caller } from "../apps/caller.ts";
import { insertApp } from "../apps/create-app.ts";
import { editApp } from "../apps/edit-app.ts";
import { loadDefinition } from "../apps/versions/load-definition.ts";
import { requireMerged } from "../apps/versions/require-merged.ts";
import { saveVersion } from "../apps/versions/save-version.ts";
import { recordAudit } from "../audit/record-audit.ts";
import { lineageOf } from "./fork-lineage.ts";

/** Only the definition goes with a fork. It keeps its uids, by which a later pull matches its parts. */
export async function forkApp(caller: Caller, appId: string): Promise<AppReply> {
  const { id, name, current_version } = await requireApp(caller.db, caller.actor, appId, "read");
  return insertApp(caller, await loadDefinition(caller.db, id, current_version), {
    source: "fork",
    summary: `Forked from ${name} v${current_version}`,
    upstream_id: id,
    upstream_version: current_version,
  });
}

interface Pull {
  id: string;
  /** Upstream's latest when absent. */
  upstream_version?: number;
  resolutions?: Resolutions;
}

/** Merges what the upstream App has gained, up to the version that the caller names. */
export function pullUpstream(caller: Caller, { id, upstream_version, resolutions }: Pull): Promise<AppReply> {
  return editApp(caller, id, async (locked, fork) => {
    const { db, actor, capabilities } = locked;
    const { upstream, pulled, base, baseSince } = await lineageOf(db, actor, fork);
    const version = upstream_version ?? upstream.current_version;
    const theirs = await loadDefinition(db, upstream.id, version);
    if (version <= pulled) return;
    if (version < baseSince) {
      const message = `${upstream.name} has since accepted this fork's proposal, in v${baseSince}. Look at its updates again.`;
      throw new Refusal("conflict", message);
    }
    const source = `${upstream.name} v${version}`;
    const sides = { base, mine: await loadDefinition(db, fork.id, fork.current_version), theirs };
    const message = `This fork clashes with ${source}. Settle each path in \`resolutions\`.`;
    const definition = await requireMerged(locked, sides, { appId: fork.id, resolutions, message });
    const summary = `Pulled ${source}`;
    await saveVersion(db, { appId: fork.id, actor, definition, source: "pull", summary, capabilities });
    await db.updateTable("apps").set({ upstream_version: version }).where("id", "=", fork.id).execute();
    await recordAudit(db, { actor, action: "app.pulled", app_id: fork.id, detail: { upstream_version: version } });
  });
}
