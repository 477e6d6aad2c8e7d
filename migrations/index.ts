import type { Migration } from "kysely";
import * as accounts from "./001-accounts.ts";
import * as apps from "./002-apps.ts";
import * as drafts from "./003-drafts.ts";
import * as artifacts from "./004-artifacts.ts";
import * as models from "./005-models.ts";
import * as runs from "./006-runs.ts";
import * as forks from "./007-forks.ts";
import * as team from "./008-team.ts";
import * as links from "./009-links.ts";
import * as skills from "./010-skills.ts";
import * as connects from "./011-connects.ts";
import * as chat from "./012-chat.ts";
import * as schedules from "./013-schedules.ts";
import * as webhooks from "./014-webhooks.ts";
import * as tokens from "./015-tokens.ts";
import * as checks from "./016-checks.ts";
import * as operations from "./017-operations.ts";
import * as chatFiles from "./018-chat-files.ts";
import * as writes from "./019-writes.ts";
import * as leftOut from "./020-left-out.ts";
import * as reuse from "./021-reuse.ts";
import * as budgets from "./022-budgets.ts";
import * as rights from "./023-rights.ts";
import * as checkResults from "./024-check-results.ts";
import * as rateLimits from "./025-rate-limits.ts";
import * as languages from "./026-languages.ts";
import * as idempotentRequests from "./027-idempotent-requests.ts";
import * as discards from "./028-discards.ts";
import * as runTitles from "./030-run-titles.ts";
import * as chatEdits from "./032-chat-edits.ts";
import * as modelAbilities from "./033-model-abilities.ts";
import * as cachedInputPrice from "./034-cached-input-price.ts";
import * as kernel from "./035-kernel.ts";
import * as flow from "./036-flow.ts";
import * as appCalls from "./037-app-calls.ts";
import * as triggers from "./038-triggers.ts";
import * as storedTables from "./039-stored-tables.ts";
import * as keptRows from "./040-kept-rows.ts";
import * as serviceAccounts from "./041-service-accounts.ts";
import * as liveVersions from "./042-live-versions.ts";
import * as auditActors from "./043-audit-actors.ts";
import * as variables from "./044-variables.ts";
import * as appOwned from "./045-app-owned.ts";
import * as sharedConnects from "./046-shared-connects.ts";
import * as alerts from "./047-alerts.ts";
import * as reviews from "./048-reviews.ts";
import * as handovers from "./049-handovers.ts";
import * as sharingSwitches from "./050-sharing-switches.ts";
import * as settledProposals from "./051-settled-proposals.ts";
import * as deliveries from "./052-deliveries.ts";

/** They run in the order of their names. */
export const MIGRATIONS: Record<string, Migration> = {
  "001-accounts": accounts,
  "002-apps": apps,
  "003-drafts": drafts,
  "004-artifacts": artifacts,
  "005-models": models,
  "006-runs": runs,
  "007-forks": forks,
  "008-team": team,
  "009-links": links,
  "010-skills": skills,
  "011-connects": connects,
  "012-chat": chat,
  "013-schedules": schedules,
  "014-webhooks": webhooks,
  "015-tokens": tokens,
  "016-checks": checks,
  "017-operations": operations,
  "018-chat-files": chatFiles,
  "019-writes": writes,
  "020-left-out": leftOut,
  "021-reuse": reuse,
  "022-budgets": budgets,
  "023-rights": rights,
  "024-check-results": checkResults,
  "025-rate-limits": rateLimits,
  "026-languages": languages,
  "027-idempotent-requests": idempotentRequests,
  "028-discards": discards,
  "030-run-titles": runTitles,
  "032-chat-edits": chatEdits,
  "033-model-abilities": modelAbilities,
  "034-cached-input-price": cachedInputPrice,
  "035-kernel": kernel,
  "036-flow": flow,
  "037-app-calls": appCalls,
  "038-triggers": triggers,
  "039-stored-tables": storedTables,
  "040-kept-rows": keptRows,
  "041-service-accounts": serviceAccounts,
  "042-live-versions": liveVersions,
  "043-audit-actors": auditActors,
  "044-variables": variables,
  "045-app-owned": appOwned,
  "046-shared-connects": sharedConnects,
  "047-alerts": alerts,
  "048-reviews": reviews,
  "049-handovers": handovers,
  "050-sharing-switches": sharingSwitches,
  "051-settled-proposals": settledProposals,
  "052-deliveries": deliveries,
};
