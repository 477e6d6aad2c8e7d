import { newId } from "../../../platform/db/index.ts";
import { startConnectRig } from "./connect-rig.ts";

/** The connects' rig, with an admin's ways to make and grant a shared connect. */
export async function startSharedRig(...settings: Parameters<typeof startConnectRig>) {
  const rig = await startConnectRig(...settings);
  const { admin, google, server } = rig;
  const { sharedConnects, connects } = admin.trpc;

  async function signIn(id: string, account: string, permissions: string[], by = admin) {
    google.signedIn = account;
    const { url } = await by.trpc.sharedConnects.authorize.mutate({ id, permissions });
    const { searchParams } = new URL((await fetch(url, { redirect: "manual" })).headers.get("location") ?? "");
    return { code: searchParams.get("code") ?? "", state: searchParams.get("state") ?? "" };
  }

  /** A Google account that nobody has signed in to for themselves. */
  async function mailbox(permissions = ["mail_read", "mail_send"]) {
    const name = newId("box");
    const account = `${name}@example.com`;
    const { id } = await sharedConnects.make.mutate({ name, provider: "google" });
    await connects.finish.mutate(await signIn(id, account, permissions));
    return { id, name, account };
  }

  /** As the dialog suggests it. */
  async function grant({ id }: { id: string }, app_id: string, purposes = {}) {
    const { fingerprint, suggested } = await sharedConnects.review.query({ id, app_id });
    await sharedConnects.grant.mutate({ id, app_id, fingerprint, ...suggested, ...purposes });
  }

  function audit(action: string, app_id: string | null) {
    return server.db
      .selectFrom("audit_log")
      .select(["actor_id", "detail", "changes"])
      .where((eb) => eb.and({ action, app_id }))
      .orderBy("id")
      .execute();
  }

  const noticesOf = (user_id: string, app_id: string) =>
    server.db
      .selectFrom("notices")
      .select(["title", "times"])
      .where((eb) => eb.and({ user_id, app_id, kind: "grant" }))
      .execute();

  return { ...rig, signIn, mailbox, grant, audit, noticesOf };
}
