import {
  addUser,
  createSessions,
  createToken,
  emailSchema,
  requireUser,
  roleSchema,
} from "../../features/accounts/index.ts";
import { audited, recordAudit } from "../../features/audit/index.ts";
import { publicOrigin, type Settings } from "../../platform/config/index.ts";
import type { Actor } from "../../platform/rpc/index.ts";
import type { Defer } from "./assemble.ts";
import { openWorkspace, type Workspace } from "./open-workspace.ts";

// Standard output gets the result alone, for scripts to capture.

export async function addAccount(settings: Settings, defer: Defer, email: unknown, role: unknown): Promise<void> {
  const user = { email: emailSchema.parse(email), role: roleSchema.parse(role) };
  const workspace = await openWorkspace(settings, defer);
  const event = { actor: null, action: "team.member_added", detail: user } as const;
  console.log(await passwordLink(workspace, await audited(workspace.db, event, (trx) => addUser(trx, user))));
}

export async function resetAccount(settings: Settings, defer: Defer, email: unknown): Promise<void> {
  const workspace = await openWorkspace(settings, defer);
  console.log(await passwordLink(workspace, await requireUser(workspace.db, emailSchema.parse(email))));
}

export async function addToken(settings: Settings, defer: Defer, email: unknown): Promise<void> {
  const { db } = await openWorkspace(settings, defer);
  const user = await requireUser(db, emailSchema.parse(email));
  const event = { actor: null, action: "token.created", detail: { email: user.email } } as const;
  console.log((await audited(db, event, (trx) => createToken(trx, user.id, "Command line"))).token);
}

async function passwordLink(workspace: Workspace, user: Actor): Promise<string> {
  await recordAudit(workspace.db, { actor: null, action: "sign_in.password_link_made", detail: { email: user.email } });
  const link = await createSessions(workspace).passwordLink(user.id, publicOrigin(workspace.settings));
  console.error(`Send this link to ${user.email}. It sets their password, once, within 7 days.`);
  return link;
}
