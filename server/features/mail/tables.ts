import type { Selectable } from "kysely";
import type { Database } from "../../platform/db/index.ts";

export const MAIL_SECURITIES = ["tls", "starttls", "none"] as const;

declare module "../../platform/db/database.ts" {
  interface Database {
    /** One from Settings wins over one from the environment. */
    mail_servers: {
      source: "settings" | "environment";
      host: string;
      port: number;
      security: (typeof MAIL_SECURITIES)[number];
      username: string;
      sealed_password: string | null;
      sender: string;
      /** Why the last email was not sent. Null if it was. */
      last_error: string | null;
    };
  }
}

export type MailServerRow = Selectable<Database["mail_servers"]>;
