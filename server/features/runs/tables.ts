import type { Generated, Selectable } from "kysely";
import type { StoredContent } from "../../platform/content/index.ts";

interface PinsTable extends StoredContent {
  app_id: string;
  user_id: string;
  stage_uid: string;
  def_uid: string;
  model_written_sample: boolean;
  created_at: Generated<Date>;
}

declare module "../../platform/db/database.ts" {
  interface Database {
    pins: PinsTable;
    /** What a search looks in: the run's folded `text`, and its `words` as a `tsvector`. */
    run_texts: { run_id: string; runner_id: string; text: string; words: string };
  }
}

export type PinRow = Selectable<PinsTable>;
