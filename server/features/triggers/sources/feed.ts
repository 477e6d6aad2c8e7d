import type { FeedConfig } from "../../../../shared/triggers/feed.ts";
import { Refusal } from "../../../platform/rpc/index.ts";
import type { Source } from "./source.ts";

export const feedSource: Source<FeedConfig> = {
  check(): void {
    throw new Refusal("unavailable", "This kind of trigger is not available.");
  },
  identity: () => null,
  look: () => Promise.resolve(),
};
