import type { Generated } from "kysely";

export const NOTICE_KINDS = [
  "failure",
  "left_out",
  "unmet",
  "proposal",
  "accepted",
  "declined",
  "handover",
  "warning",
  "review",
  "grant",
] as const;

declare module "../../platform/db/database.ts" {
  interface Database {
    notices: {
      id: string;
      user_id: string;
      /** Null for news of the whole workspace. */
      app_id: string | null;
      /** What it is about. A person has one notice for each, which holds the latest news. */
      topic: string;
      kind: (typeof NOTICE_KINDS)[number];
      title: string;
      body: string;
      /** The page that it opens. */
      path: string;
      /** How often it was raised since it was last read. */
      times: Generated<number>;
      raised_at: Date;
      /** When it was last worth an email. */
      announced_at: Date;
      read_at: Date | null;
      /** When things were seen to work again. */
      resolved_at: Date | null;
    };
  }
}
