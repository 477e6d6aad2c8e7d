import { type Kysely, sql } from "kysely";

export async function up(db: Kysely<unknown>): Promise<void> {
  // Such a proposal may have overruled what the fork had pulled meanwhile, and its version is then an update.
  await sql`
    update proposals set is_verbatim = false from apps as fork
    where fork.id = proposals.fork_id and fork.upstream_version > proposals.base_version
      and fork.upstream_version < proposals.merged_version
  `.execute(db);
}
