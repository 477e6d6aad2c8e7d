import { sameJson } from "../json.ts";

export const AUDIT_AREAS = [
  "sign_in",
  "team",
  "token",
  "app",
  "table",
  "sharing",
  "connect",
  "skill",
  "settings",
] as const;
export type AuditArea = (typeof AUDIT_AREAS)[number];

/** What the audit log can record, with the words that it shows. The part before the dot is the action's area. */
export const AUDIT_ACTIONS = {
  "sign_in.succeeded": "Signed in",
  "sign_in.failed": "Someone gave a wrong password for their account",
  "sign_in.password_link_made": "Made a password link",
  "sign_in.password_changed": "Changed their password",
  "team.member_added": "Added a member",
  "team.invited": "Made an invitation",
  "team.invitation_revoked": "Revoked an invitation",
  "team.joined": "Joined the workspace",
  "team.renamed": "Changed their name",
  "team.role_changed": "Changed a role",
  "team.member_removed": "Removed a member",
  "team.group_created": "Created a group",
  "team.group_changed": "Changed a group",
  "team.group_deleted": "Deleted a group",
  "team.runs_handed_over": "Handed unfinished runs over",
  "token.created": "Created an API token",
  "token.revoked": "Revoked an API token",
  "app.created": "Created an App",
  "app.forked": "Forked an App",
  "app.pulled": "Pulled updates into a fork",
  "app.proposal_sent": "Proposed a fork’s changes",
  "app.proposal_accepted": "Accepted a proposal",
  "app.proposal_declined": "Declined a proposal",
  "app.proposal_withdrawn": "Withdrew a proposal",
  "app.version_saved": "Saved a version",
  "app.live_version_set": "Changed which version is live",
  "app.renamed": "Renamed an App",
  "app.review_passed_on": "Passed a review on",
  "app.alerts_changed": "Changed an App’s alerts",
  "app.archived": "Archived an App",
  "app.restored": "Restored an App",
  "table.created": "Created a table",
  "table.renamed": "Renamed a table",
  "table.columns_changed": "Changed a table’s columns",
  "table.shared": "Changed who has access to a table",
  "table.handed_over": "Handed a table over",
  "table.archived": "Archived a table",
  "table.restored": "Restored a table",
  "sharing.changed": "Changed who has access",
  "sharing.published": "Published a template",
  "sharing.unpublished": "Took a template out of the gallery",
  "sharing.public_link_replaced": "Replaced a public link",
  "sharing.public_link_limited": "Changed a public link’s limits",
  "sharing.link_made": "Shared a run or an artifact by a link",
  "sharing.link_revoked": "Revoked a shared link",
  "sharing.webhook_saved": "Pointed a webhook at an address",
  "sharing.schedule_made": "Made a schedule",
  "sharing.schedule_changed": "Changed a schedule",
  "sharing.schedule_paused": "Paused a schedule",
  "sharing.schedule_resumed": "Resumed a schedule",
  "sharing.schedule_handed_over": "Handed a schedule over",
  "sharing.schedule_removed": "Deleted a schedule",
  "sharing.webhook_changed": "Changed a webhook",
  "sharing.webhook_handed_over": "Handed a webhook over",
  "sharing.webhook_removed": "Removed a webhook",
  "sharing.trigger_saved": "Set up a trigger",
  "sharing.trigger_changed": "Changed a trigger",
  "sharing.trigger_handed_over": "Handed a trigger over",
  "sharing.trigger_removed": "Deleted a trigger",
  "sharing.incoming_saved": "Set up an incoming webhook",
  "sharing.incoming_removed": "Turned an incoming webhook off",
  "sharing.handed_over": "Handed an App over",
  "connect.authorized": "Authorized a connect",
  "connect.revoked": "Revoked a connect",
  "connect.used": "Used a connect",
  "connect.consent_given": "Let an App use their connects",
  "connect.consent_withdrawn": "Stopped an App from using their connects",
  "connect.shared_made": "Made a shared connect",
  "connect.shared_renamed": "Renamed a shared connect",
  "connect.shared_deleted": "Deleted a shared connect",
  "connect.grant_requested": "Asked for a shared connect",
  "connect.grant_declined": "Declined a request for a shared connect",
  "connect.granted": "Granted a shared connect",
  "connect.grant_revoked": "Revoked the grant of a shared connect",
  "connect.grant_given_up": "Gave up a shared connect, or the request for one",
  "connect.provider_saved": "Set up a provider of connects",
  "connect.provider_removed": "Removed a provider of connects",
  "skill.saved": "Saved a skill",
  "skill.approved": "Approved a skill for the team",
  "skill.changes_discarded": "Discarded changes to a skill",
  "skill.handed_over": "Handed a skill over",
  "skill.removed": "Removed a skill",
  "skill.set_up": "Set up a built-in skill",
  "skill.authorized": "Signed in at an MCP server",
  "skill.revoked": "Revoked a sign-in at an MCP server",
  "settings.provider_saved": "Saved a model provider",
  "settings.provider_removed": "Removed a model provider",
  "settings.default_provider_chosen": "Chose the default provider",
  "settings.price_set": "Set a model’s price",
  "settings.price_removed": "Removed a model’s price",
  "settings.budget_set": "Changed a budget",
  "settings.variables_changed": "Changed variables",
  "settings.retention_set": "Changed how long runs are kept",
  "settings.mail_saved": "Saved the mail server",
  "settings.mail_removed": "Removed the mail server",
  "settings.restored": "Restored the workspace from a backup",
  "settings.secret_rotated": "Rotated the secret",
  "settings.oidc_saved": "Saved single sign-on settings",
  "settings.oidc_removed": "Turned single sign-on off",
} as const satisfies Record<`${AuditArea}.${string}`, string>;

export type AuditAction = keyof typeof AUDIT_ACTIONS;

export function isAuditAction(text: string): text is AuditAction {
  return Object.hasOwn(AUDIT_ACTIONS, text);
}

/** A few facts, shown to every admin as they are: never a secret, a run's data or a part of a definition. */
export type AuditDetail = Record<string, string | number | boolean | string[] | null | undefined>;

export type AuditChanges = Record<string, { from: AuditDetail[string]; to: AuditDetail[string] }>;

/** The settings that differ. One that `after` leaves out was not touched, and one that `before` lacks was not set. */
export function changesBetween(before: AuditDetail | undefined, after: AuditDetail): AuditChanges {
  const pairs = Object.entries(after).map(([key, to]) => [key, { from: before?.[key] ?? null, to }] as const);
  return Object.fromEntries(pairs.filter(([, { from, to }]) => to !== undefined && !sameJson(from, to)));
}
