import type { Json } from "../../../../shared/json.ts";
import type { TriggerSetup } from "../../../../shared/triggers/trigger.ts";
import type { Actor, Services } from "../../../platform/rpc/index.ts";
import { feedSource } from "./feed.ts";
import { mailSource } from "./mail.ts";
import { pollSource } from "./poll.ts";
import type { Look, Source } from "./source.ts";

export type PolledSetup = Exclude<TriggerSetup, { kind: "webhook" }>;

/** A source, with one trigger's settings. */
export interface BoundSource {
  check(services: Services, owner: Actor): Promise<void> | void;
  reads(services: Services, owner: Actor): Promise<string | undefined>;
  account(services: Services, owner: Actor): Promise<string | undefined>;
  identity(): Json;
  look(look: Omit<Look<unknown>, "config">): Promise<void>;
}

export function sourceOf(setup: PolledSetup): BoundSource {
  switch (setup.kind) {
    case "feed":
      return bind(feedSource, setup.config);
    case "mail":
      return bind(mailSource, setup.config);
    case "poll":
      return bind(pollSource, setup.config);
  }
}

function bind<Config>(source: Source<Config>, config: Config): BoundSource {
  return {
    check: (services, owner) => source.check(services, owner, config),
    reads: async (services, owner) => source.reads?.(services, owner, config),
    account: async (services, owner) => source.account?.(services, owner, config),
    identity: () => source.identity(config),
    look: (look) => source.look({ ...look, config }),
  };
}
