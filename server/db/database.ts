import type { Kysely } from "kysely";
import type { AccountTables } from "./tables/accounts.ts";
import type { AppTables } from "./tables/apps.ts";
import type { ArtifactTables } from "./tables/artifacts.ts";
import type { BudgetTables } from "./tables/budgets.ts";
import type { ChatTables } from "./tables/chats.ts";
import type { CheckTables } from "./tables/checks.ts";
import type { ConnectTables } from "./tables/connects.ts";
import type { DraftTables } from "./tables/drafts.ts";
import type { LinkTables } from "./tables/links.ts";
import type { ModelTables } from "./tables/models.ts";
import type { NoticeTables } from "./tables/notices.ts";
import type { ProposalTables } from "./tables/proposals.ts";
import type { RequestTables } from "./tables/requests.ts";
import type { RunTables } from "./tables/runs.ts";
import type { ScheduleTables } from "./tables/schedules.ts";
import type { SkillTables } from "./tables/skills.ts";
import type { TeamTables } from "./tables/team.ts";
import type { WebhookTables } from "./tables/webhooks.ts";

// biome-ignore format: one feature a line
export interface Database
  extends
    TeamTables,
    AppTables,
    DraftTables,
    ProposalTables,
    CheckTables,
    ArtifactTables,
    ModelTables,
    SkillTables,
    ConnectTables,
    RunTables,
    BudgetTables,
    LinkTables,
    ChatTables,
    ScheduleTables,
    WebhookTables,
    NoticeTables,
    RequestTables,
    AccountTables
{}

/** The pool, or a transaction. `bigint` columns and counts arrive as numbers. */
export type Db = Kysely<Database>;
