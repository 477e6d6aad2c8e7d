import { sql } from "kysely";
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
  sweeps: ({ db }) => [
    { everyMs: 1000, run: () => routeDueReviews(db) },
    { everyMs: 2000, run: () => retractAnswered(db) },
    { everyMs: 2000, run: () => sendReminders(db) },
    // Who stands in also changes with an App's editors, with roles, and when someone is invited again.
    { everyMs: 5000, run: () => refreshReviewers(db, sql`stand_in is not null`) },
  ],
} satisfies Feature;
