import type { Standing } from "../apps/index.ts";

declare module "../../platform/db/database.ts" {
  interface Database {
    /** What was last found of an automation, since finding it takes many statements. */
    automation_standings: Standing & {
      automation_id: string;
      app_id: string;
      /** Stands for its own settings and its App's, as they were. */
      stamp: string;
      /** Stands for all else in the workspace, as it was. */
      mark: string;
    };
    /** A trigger that should start a run at least this often. */
    expected_runs: {
      automation_id: string;
      app_id: string;
      minutes: number;
      /** The latest time at which it is known to have run, been paused, or been given this rule. */
      since: Date;
    };
  }
}
