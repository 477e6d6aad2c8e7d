import type { Principal, ToolOutcome } from "../../../kernel/tool.ts";
import { withoutSecrets } from "../../../tools/without-secrets.ts";
import { recordAudit } from "../../audit/record-audit.ts";
import type { Permission, Provider } from "../providers/provider.ts";
import { permissionsWithin } from "../providers/provider.ts";
import { ConnectFault } from "./connect-fault.ts";
import { Credential, type Vault } from "./credential.ts";

interface Use {
  provider: Provider;
  permission: Permission;
  tool: string;
  principal: Principal;
}

/** The one way from a tool call to a person's tokens: it checks, records the use, and redacts what comes back. */
export async function useConnect(
  vault: Vault,
  use: Use,
  work: (credential: Credential) => Promise<ToolOutcome>,
): Promise<ToolOutcome> {
  const { provider, permission, tool, principal } = use;
  const { name } = provider;
  const { userId } = principal;
  if (userId === null) return { status: "failed", message: `A run from a public link cannot use ${name}.` };
  const connect = await vault.db
    .selectFrom("connects")
    .select(["scopes", "lapsed"])
    .where((eb) => eb.and({ user_id: userId, provider_id: provider.id }))
    .executeTakeFirst();
  if (!connect || connect.lapsed) {
    return {
      status: "failed",
      message: `${name} is no longer connected. Authorize it again, then retry.`,
      unauthorized: true,
    };
  }
  if (!permissionsWithin(provider, connect.scopes).includes(permission.id)) {
    return { status: "failed", message: `Your ${name} connect lacks the permission “${permission.label}”.` };
  }

  await recordAudit(vault.db, {
    actor: { id: userId },
    action: "connect.used",
    app_id: principal.appId ?? undefined,
    detail: { provider: provider.id, tool, run: principal.runId },
  });
  const credential = new Credential(vault, provider, userId);
  const outcome = await work(credential).catch((error: unknown) => {
    if (error instanceof ConnectFault) return outcomeOf(error, permission);
    throw error;
  });
  // Decoding, of a charset or a MIME part, can bring a secret to light that the bytes did not show.
  return withoutSecrets(outcome, credential.secrets);
}

/** `unknown` makes the engine try a read again, and ask a person about a write. */
function outcomeOf({ message, traits }: ConnectFault, { effect }: Permission): ToolOutcome {
  if (effect === "read" ? traits.passing : traits.mayHaveHappened) return { status: "unknown", message };
  return { status: "failed", message, unauthorized: traits.unauthorized, rateLimit: traits.rateLimit };
}
