import type { ColumnType, Generated, Selectable } from "kysely";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import type { Check, Example, ExampleInput } from "../../../shared/app/example.ts";
import type { Naming } from "../../../shared/change/carry-example.ts";
import type { CheckResult, CheckSummary, Verdict } from "../../../shared/checks/check-run.ts";
import type { Usage } from "../../../shared/run/usage.ts";
import type { Resource } from "../../kernel/index.ts";
import type { StoredContent } from "../../platform/content/index.ts";

type Document<T> = ColumnType<T, string, string>;

/** An example made from a run. It holds people's data, so it is no part of the definition. */
interface SavedExamplesTable {
  id: string;
  app_id: string;
  author_id: string;
  name: string;
  /** Without the files. */
  input: Document<ExampleInput>;
  checks: Document<Check[]>;
  /** What the names in `input` and `checks` stood for when they were written. */
  naming: Document<Naming>;
  /** The reviews that were approved, with their notes. In a group each item has its own, under its `reviewKey`. */
  reviews: Document<{ stage_uid: string; response: string | null; item_notes?: Record<string, string> }[]>;
  /** Its input is a visitor's, and runs with a visitor's rights. */
  is_public: boolean;
  created_at: Generated<Date>;
}

interface SavedExampleFilesTable extends StoredContent {
  example_id: string;
  position: number;
  /** The `reviewKey` of the review that edited or wrote it. Null for a file of the form, whose field `def_uid` is. */
  stage_uid: string | null;
  def_uid: string;
  item: number;
}

interface CheckRunsTable {
  id: string;
  app_id: string;
  app_version: number | null;
  /** The draft as it was, until every case has been started. */
  draft: ColumnType<AppDefinition | null, string | null, null>;
  /** Equal for editions that behave alike, so the draft's result passes to the version that it becomes. */
  behaviour_hash: string;
  examples_hash: string;
  runner_id: string;
  by_editor: boolean;
  repeats: number;
  reuse: boolean;
  /** The other side of its comparison, whose reads from outside it may share. */
  compared_with: string | null;
  status: Generated<CheckSummary["status"]>;
  /** They outlast the cases, which go with their runs. */
  passed: Generated<number>;
  failed: Generated<number>;
  could_not_run: Generated<number>;
  obstacles: Generated<CheckSummary["obstacles"]>;
  created_at: Generated<Date>;
  ended_at: Date | null;
}

/** One repeat of one example. */
interface CheckCasesTable {
  id: string;
  check_run_id: string;
  position: number;
  repeat: number;
  /** In the names of the edition that is checked. */
  example: Document<Example>;
  saved_example_id: string | null;
  /** `running` until it has been graded. */
  status: Generated<CheckResult["status"]>;
  run_id: string | null;
  error: string | null;
  verdicts: ColumnType<Verdict[], never, string>;
  outputs_hash: string | null;
  grading_usage: Document<Usage>;
}

declare module "../../platform/db/database.ts" {
  interface Database {
    saved_examples: SavedExamplesTable;
    saved_example_files: SavedExampleFilesTable;
    check_runs: CheckRunsTable;
    check_cases: CheckCasesTable;
    /** What the stages of a check run used. It outlasts their runs, as the counts do. */
    check_run_uses: { check_run_id: string; key: string; resource: Document<Resource> };
    /** What a model made of a rubric, kept so that it is paid for once. */
    check_grades: { key: string; case_id: string; passed: boolean; reason: string; created_at: Generated<Date> };
  }
}

export type SavedExampleRow = Selectable<SavedExamplesTable>;
export type CheckRunRow = Selectable<CheckRunsTable>;
export type CaseRow = Selectable<CheckCasesTable>;
