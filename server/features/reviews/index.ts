import { sql } from "kysely";
import { RECHECK_STAND_INS } from "../../kernel/index.ts";
import type { Feature } from "../../platform/rpc/index.ts";
import { groupsRouter } from "./groups-router.ts";
import { reviewDependents } from "./leaving.ts";
import { refreshReviewers, routeDueReviews } from "./reassign.ts";
import { retractAnswered, sendReminders } from "./review-notices.ts";
import { reviewersRouter } from "./reviewers-router.ts";

export { handOverReviews } from "./leaving.ts";
export { needsRouting, routeReview } from "./routing.ts";

export const reviewsFeature = {
  topic: "Gates",
  otherTopics: { Team: /^\/api\/(groups|directory)/ },
  routers: { groups: groupsRouter, reviewers: reviewersRouter },
  dependents: reviewDependents,
  jobs: ({ db }) => ({ [RECHECK_STAND_INS]: () => refreshReviewers(db, sql`stand_in is not null`) }),
  sweeps: ({ db }) => [
    { everyMs: 1000, run: () => routeDueReviews(db) },
    { everyMs: 2000, run: () => retractAnswered(db) },
    { everyMs: 2000, run: () => sendReminders(db) },
  ],
} satisfies Feature;
