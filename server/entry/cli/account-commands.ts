import { addUser, createToken, emailSchema, requireUser, roleSchema } from "../../features/accounts/index.ts";
import { audited, recordAudit } from "../../features/audit/index.ts";
import { publicOrigin, type Settings } from "../../platform/config/index.ts";
import type { Actor } from "../../platform/rpc/index.ts";
import { assemble } from "./assemble.ts";
import type { Command } from "./command.ts";
import { openWorkspace, type Workspace } from "./open-workspace.ts";

export const ACCOUNT_COMMANDS: Command[] = [
  {
    name: "users add",
    arguments: ["EMAIL"],
    options: { role: "admin|member" },
    summary: "Create an account, and print a link that sets its password",
    run(settings, [email], { role = "member" }): Promise<void> {
      const user = { email: emailSchema.parse(email), role: roleSchema.parse(role) };
      return print(settings, async (workspace) => {
        const event = { actor: null, action: "team.member_added", detail: user } as const;
        return passwordLink(workspace, await audited(workspace.db, event, (trx) => addUser(trx, user)));
      });
    },
  },
  {
    name: "users reset",
    arguments: ["EMAIL"],
    options: {},
    summary: "Print a new link that sets the account's password",
    run: (settings, [email]) =>
      print(settings, async (workspace) =>
        passwordLink(workspace, await requireUser(workspace.db, emailSchema.parse(email))),
      ),
  },
  {
    name: "tokens create",
    arguments: ["EMAIL"],
    options: {},
    summary: "Print a new API token for the account",
    run: (settings, [email]) =>
      print(settings, async ({ db }) => {
        const user = await requireUser(db, emailSchema.parse(email));
        const event = { actor: null, action: "token.created", detail: { email: user.email } } as const;
        return (await audited(db, event, (trx) => createToken(trx, user.id, "Command line"))).token;
      }),
  },
];

/** Standard output gets the result alone, for scripts to capture. */
async function print(settings: Settings, produce: (workspace: Workspace) => Promise<string>): Promise<void> {
  const done = await assemble(async (defer) => ({ result: await produce(await openWorkspace(settings, defer)) }));
  console.log(done.result);
  await done.close();
}

async function passwordLink(workspace: Workspace, user: Actor): Promise<string> {
  // Loaded on demand, so that the other commands do not wait for better-auth.
  const { createSessions } = await import("../../features/accounts/sessions.ts");
  await recordAudit(workspace.db, { actor: null, action: "sign_in.password_link_made", detail: { email: user.email } });
  const link = await createSessions(workspace).passwordLink(user.id, publicOrigin(workspace.settings));
  console.error(`Send this link to ${user.email}. It sets their password, once, within 7 days.`);
  return link;
}
