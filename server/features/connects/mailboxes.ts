import type { SkillConnect } from "../../../shared/app/connect-ref.ts";
import type { MailFolder } from "../../../shared/triggers/mail.ts";
import type { Db } from "../../platform/db/index.ts";
import { invalidAt, Refusal, type Services } from "../../platform/rpc/index.ts";
import {
  type ConnectAccess,
  ConnectFault,
  IntegrationApi,
  type Mailbox,
  type MailWatch,
  TokenStore,
} from "../../tools/index.ts";
import { isAppAccount } from "../accounts/index.ts";
import { loadIntegrations } from "./integrations.ts";
import { providerViews } from "./own-connects.ts";
import { loadGrants } from "./shared/app-grants.ts";
import { whyUnwatched } from "./shared/coverage.ts";
import { credentialFor, type Use } from "./use-connect.ts";

/** Whose mailbox is read, and for which App. */
interface Reader {
  connect: string;
  userId: string;
  appId: string | null;
  signal: AbortSignal;
}

const FOLDERS_TIMEOUT_MS = 45_000;

/** Refuses, at `path`, a connect whose mail this person, or this App's own account, cannot read. It reaches nothing outside. */
export async function checkMailbox(db: Db, userId: string, id: string, path: string): Promise<void> {
  const providers = (await providerViews(db, userId)).filter(({ mailbox }) => mailbox);
  const provider = providers.find((known) => known.id === id);
  if (!provider) {
    const known = providers.map((each) => each.id).join(", ");
    throw invalidAt(path, `“${id}” is no connect with a mailbox. These have one: ${known}.`);
  }
  const { name, connect, mailbox, permissions } = provider;
  const needed = permissions.find((permission) => permission.id === mailbox?.permission);
  if (needed && isAppAccount(userId)) {
    const reason = await whyUnwatched(db, userId, provider, needed);
    if (reason) throw invalidAt(path, reason);
    return;
  }
  if (!connect) throw invalidAt(path, `Connect ${name} first, in Settings → Connects.`);
  if (needed && !connect.permissions.includes(needed.id)) {
    throw invalidAt(
      path,
      `Your ${name} connect lacks the permission “${needed.label}”. Add it in Settings → Connects.`,
    );
  }
}

/** Refuses, at `path`, a tool's connect that an App's own triggers may not read with. */
export async function checkWatchable(db: Db, appId: string, connect: SkillConnect, path: string): Promise<void> {
  const provider = (await providerViews(db, appId)).find(({ id }) => id === connect.provider);
  const needed = provider?.permissions.find(({ id }) => id === connect.permission?.id);
  const reason = provider && needed && (await whyUnwatched(db, appId, provider, needed));
  if (reason) throw invalidAt(path, reason);
}

/** As whom the triggers of a person or of an App read at a provider. Undefined without a connect. */
export async function accountAt(db: Db, userId: string, provider_id: string): Promise<string | undefined> {
  const user_id = isAppAccount(userId)
    ? (await loadGrants(db, { app_id: userId, provider_id }))[0]?.connect_id
    : userId;
  if (!user_id) return undefined;
  const connect = await db
    .selectFrom("connects")
    .select("account")
    .where((eb) => eb.and({ user_id, provider_id }))
    .executeTakeFirst();
  return connect && (connect.account ?? user_id);
}

/** With an `appId`, those of the shared mailbox that its own triggers may read. The caller checks who asks. */
export async function listFolders(services: Services, reader: Reader): Promise<MailFolder[]> {
  await checkMailbox(services.db, reader.appId ?? reader.userId, reader.connect, "id");
  const signal = AbortSignal.any([reader.signal, AbortSignal.timeout(FOLDERS_TIMEOUT_MS)]);
  const purpose = reader.appId ? "triggers" : undefined;
  return withMailbox(services, { ...reader, signal, purpose }, "mail folders", (mailbox, access) =>
    mailbox.folders(access),
  );
}

export function watchMailbox(services: Services, reader: Reader, watch: MailWatch): Promise<void> {
  return withMailbox(services, reader, "mail trigger", (mailbox, access) => mailbox.look(access, watch));
}

async function withMailbox<T>(
  { db, secrets, features, settings }: Services,
  { connect, userId, appId, signal, purpose }: Reader & Pick<Use, "purpose">,
  tool: string,
  work: (mailbox: Mailbox, access: ConnectAccess) => Promise<T>,
): Promise<T> {
  const integration = (await loadIntegrations(db)).find(({ id }) => id === connect);
  const permission = integration?.permissions.find(({ id }) => id === integration.mailbox?.permission);
  if (!integration?.mailbox || !permission) throw new Refusal("invalid", `“${connect}” is no connect with a mailbox.`);
  try {
    const credential = await credentialFor(
      { db, secrets, features, store: new TokenStore({ db, secrets }) },
      { integration, permission, tool, purpose, principal: { userId, appId, runId: null }, isRoutine: true },
    );
    return await work(integration.mailbox, {
      api: new IntegrationApi(integration, credential, signal),
      login: () => credential.login(),
      allowHosts: settings.allowHosts,
      signal,
    });
  } catch (error) {
    if (!(error instanceof ConnectFault)) throw error;
    throw new Refusal(error.traits.passing || error.traits.rateLimit ? "unavailable" : "conflict", error.message);
  }
}
