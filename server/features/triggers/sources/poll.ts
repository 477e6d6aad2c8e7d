import type { PollConfig } from "../../../../shared/triggers/poll.ts";
import { Refusal } from "../../../platform/rpc/index.ts";
import type { Source } from "./source.ts";

export const pollSource: Source<PollConfig> = {
  check(): void {
    throw new Refusal("unavailable", "This kind of trigger is not available.");
  },
  identity: () => null,
  look: () => Promise.resolve(),
};
