import type { MailConfig } from "../../../../shared/triggers/mail.ts";
import { Refusal } from "../../../platform/rpc/index.ts";
import type { Source } from "./source.ts";

export const mailSource: Source<MailConfig> = {
  check(): void {
    throw new Refusal("unavailable", "This kind of trigger is not available.");
  },
  identity: () => null,
  look: () => Promise.resolve(),
};
