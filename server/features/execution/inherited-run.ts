import { callableSkills, tablesReachedBy } from "../../../shared/app/reach.ts";
import { stageName } from "../../../shared/app/stage.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import type { Skill, StageRun } from "../../kernel/index.ts";
import { hadTableRights } from "../stored-tables/index.ts";

/**
 * A run that passed to someone was never started by them, so it gets nothing that is theirs alone. Their retry is a run
 * of their own. No `on_error` applies, or the run would complete without what the stage was for.
 */
export async function requireOwnMeans({ run, lease, definition, stage }: StageRun, skills: Skill[]): Promise<void> {
  const { inherited_from, connects, shared_grants } = run;
  if (inherited_from === null) return;
  const own = callableSkills(definition, stage, skills).find(({ connect, personal }) =>
    connect ? connects.includes(connect.provider) && !shared_grants?.[connect.provider] : personal && !run.is_public,
  );
  const tables = tablesReachedBy(definition, stage);
  if (!own && (await lease.read((db) => hadTableRights(db, inherited_from, tables)))) return;
  const wanted = own ? `your ${own.connect?.name ?? own.id} account` : "a table that they had no right to";
  throw new StageFailure(
    "connect_unauthorized",
    `This run passed to you from a member who was removed, and ${stageName(stage)} would use ${wanted}. Retry to run it as yourself.`,
    { stopsRun: true },
  );
}
