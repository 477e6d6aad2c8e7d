import type { Generated } from "kysely";

declare module "../db/database.ts" {
  interface Database {
    idempotent_requests: {
      /** Of the caller, the key and the request. The key itself is stored nowhere. */
      hash: string;
      /** Under the caller's key, since it may hold a token. Null while the request is under way. */
      encrypted_reply: string | null;
      created_at: Generated<Date>;
    };
  }
}
