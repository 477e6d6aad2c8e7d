import { startIdentityProvider } from "../../server/features/accounts/testing/identity-provider.ts";
import { startMailbox } from "../../server/features/mail/testing/mailbox.ts";
import { startScriptedModel } from "../scripted-model/scripted-model.ts";
import { startLoopbackService } from "../support/loopback-service.ts";

export type Outside = Awaited<ReturnType<typeof startOutside>>;

/** Everything that the sample's workspace talks to while it is filled. */
export async function startOutside() {
  const [model, service, identity, mailbox] = await Promise.all([
    startScriptedModel(),
    startLoopbackService(),
    startIdentityProvider(),
    startMailbox(),
  ]);
  return {
    model,
    service,
    identity,
    mailbox,
    hosts: `${service.host},127.0.0.1:${mailbox.port}`,
    close: () => Promise.all([model.close(), service.close(), identity.close(), mailbox.close()]),
  };
}
