import type { Db } from "../../platform/db/index.ts";
import { findUser, isAppAccount } from "../accounts/index.ts";
import { findAnyApp } from "../apps/index.ts";
import { budgetsSpentBeyond, type SpentBudget } from "../budgets/index.ts";
import { alertAdmins, dropAlert, openAlerts, raiseAlert } from "./alerts.ts";

const PREFIX = "budget:";
const NEARLY = 0.8;
/** A budget is never passed, so it is hardly ever reached. */
const AS_GOOD_AS_SPENT = 0.99;

const isSpent = ({ spent, limit }: SpentBudget): boolean => spent >= limit * AS_GOOD_AS_SPENT;

/** The month and the level are part of it, so that each is told once. */
function topicOf(budget: SpentBudget): string {
  return `${PREFIX}${budget.scope}:${budget.subject_id}:${budget.month}:${isSpent(budget) ? "spent" : "nearly"}`;
}

export const strainedBudgets = (db: Db): Promise<SpentBudget[]> => budgetsSpentBeyond(db, NEARLY);

/** An alert goes when its budget is raised, when the next level takes its place, and when the month ends. */
export async function watchBudgets(trx: Db): Promise<void> {
  const open = await openAlerts(trx, PREFIX);
  const budgets = new Map((await strainedBudgets(trx)).map((budget) => [topicOf(budget), budget]));
  for (const [topic, { app_id }] of open)
    if (!budgets.has(topic.replace(/:team$/, ""))) await dropAlert(trx, topic, app_id);
  for (const [topic, budget] of budgets) if (!open.has(topic)) await alertBudget(trx, topic, budget);
}

async function alertBudget(trx: Db, topic: string, budget: SpentBudget): Promise<void> {
  const { subject_id, spent, limit } = budget;
  const app = isAppAccount(subject_id) ? await findAnyApp(trx, subject_id) : undefined;
  const person = app ? undefined : await findUser(trx, { id: subject_id });
  if (!app && !person) return;
  const state = `has spent ${isSpent(budget) ? "its" : `${Math.floor((spent / limit) * 100 + 1e-6)}% of its`} budget for this month`;
  const figures = `That is ${dollars(spent)} of ${dollars(limit)}. Once it is spent, whatever costs money fails.`;
  const message = { kind: "budget", look: isSpent(budget) ? "failure" : "warning", stamp: "" } as const;
  const subject = person ? `${person.name}’s account` : app?.shared_with_team ? app.name : "A private App";
  const owned = app ? ` Its owner is ${app.owner_name}.` : "";
  const admins = await alertAdmins(trx, {
    ...{ ...message, topic, title: `${subject} ${state}` },
    ...{ body: `${figures}${owned} You can raise it.`, path: "/settings/budgets" },
  });
  if (!app) return;
  await raiseAlert(trx, {
    ...{ ...message, topic: `${topic}:team`, app_id: app.id, owner_id: app.id, title: `${app.name} ${state}` },
    ...{ body: `${figures} The admins, who can raise it, have been told.`, path: `/apps/${app.id}/runs` },
    // An admin who edits a private App is told twice, since the other notice does not name it.
    except: app.shared_with_team ? admins : [],
  });
}

function dollars(amount: number): string {
  return amount.toLocaleString("en-US", { style: "currency", currency: "USD", maximumFractionDigits: 4 });
}
