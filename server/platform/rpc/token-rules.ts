import type { TokenScope } from "../../../shared/team/token-scope.ts";

/** How to find the App that a call is about: the input's `key` holds the id of an App, a run, an artifact or a check run. */
export interface Subject {
  kind: "app" | "run" | "artifact" | "check run";
  key: string;
}

/** With no subject it is closed to a token for one App. `any` is open to it: it tells nothing of other Apps. */
export type TokenRule = [scope: TokenScope, subject?: Subject | "any"];

const app = (key: string): Subject => ({ kind: "app", key });
const run: Subject = { kind: "run", key: "id" };

/**
 * What each procedure, plain route and socket event asks of a token. Whatever is not listed needs a write token for
 * all Apps. So does anything that gives out a link or a secret, even by reading, since those outrank the token.
 */
const RULES: Record<string, TokenRule> = {
  "accounts.session": ["read", "any"],
  "accounts.members": ["read"],
  "workspace.capabilities": ["read", "any"],
  "workspace.status": ["read", "any"],
  "models.status": ["read", "any"],
  "models.choices": ["read", "any"],
  // Each of its tools is held to the rule of the operation that it stands for.
  "POST /mcp": ["read", "any"],

  // It leaves out the other Apps itself.
  "apps.list": ["read", "any"],
  "apps.get": ["read", app("id")],
  "apps.check": ["read", "any"],
  "apps.update": ["write", app("id")],
  "GET /api/apps/:id/export": ["read", app("id")],
  "versions.list": ["read", app("id")],
  "versions.get": ["read", app("id")],
  "versions.diff": ["read", app("id")],
  "versions.rollback": ["write", app("id")],
  "drafts.get": ["read", app("app_id")],
  "templates.list": ["read"],
  "forks.list": ["read"],
  "forks.compare": ["read"],
  "proposals.list": ["read"],
  "proposals.pending": ["read"],
  "proposals.get": ["read"],

  "POST /api/files": ["run", "any"],
  "files.preview": ["run", "any"],
  "files.correct": ["run", "any"],
  "templates.sample": ["run"],
  "consents.readiness": ["read", app("app_id")],

  "runs.start": ["run", app("app_id")],
  "runs.cancel": ["run", run],
  "runs.list": ["read", app("app_id")],
  "runs.latest": ["read"],
  "runs.stats": ["read", app("app_id")],
  "runs.lastInput": ["read", app("app_id")],
  "runs.get": ["read", run],
  "runs.definition": ["read", run],
  "runs.app": ["read", run],
  "runs.artifacts": ["read", run],
  "runs.effects": ["read", run],
  "runs.revisions": ["read", run],
  "runs.stageInputs": ["read", run],
  "runs.previewRerun": ["read", run],
  "GET /api/app-executions/:id/stream": ["read", run],
  "GET /api/artifacts/:id/pages/:page": ["read", { kind: "artifact", key: "id" }],
  "GET /api/artifacts/:id/download": ["read", { kind: "artifact", key: "id" }],
  "gates.pending": ["read", app("app_id")],
  "gates.get": ["read", run],
  // An answer that lets a write go out needs `write`, which only the gate can tell.
  "gates.answer": ["run", run],
  "SOCKET /runs": ["read", "any"],
  "SOCKET /runs watch": ["read", { kind: "run", key: "run_id" }],
  "SOCKET /runs unwatch": ["read", "any"],

  "checks.run": ["run", app("id")],
  "checks.get": ["read", { kind: "check run", key: "id" }],
  "checks.cancel": ["run", { kind: "check run", key: "id" }],
  "checks.latest": ["read", app("id")],
  "checks.summaries": ["read", app("id")],
  "checks.outputs": ["read", run],
  "examples.choices": ["read", app("app_id")],
  "examples.fill": ["run", app("app_id")],

  "pins.list": ["read", app("app_id")],
  "GET /api/apps/:id/pins/:stage_uid/:def_uid/download": ["read", app("id")],
  "trials.last": ["read", app("app_id")],
  "trials.goal": ["read", app("app_id")],

  "schedules.run": ["run"],
  "schedules.history": ["read"],
  "notices.list": ["read"],

  "chats.list": ["read"],
  "chats.get": ["read"],
  "chats.review": ["read"],

  "operations.status": ["read"],
  "operations.lostKeys": ["read"],
  // It names no App, so a scraper can hold the narrowest token that there is.
  "GET /api/metrics": ["read", "any"],
  "team.auditLog": ["read"],
  "budgets.list": ["read"],
};

export const TOKEN_RULES: ReadonlyMap<string, TokenRule> = new Map(Object.entries(RULES));

export function ruleFor(operation: string): TokenRule {
  return TOKEN_RULES.get(operation) ?? ["write"];
}
