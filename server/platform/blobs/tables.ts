import type { Generated } from "kysely";

declare module "../db/database.ts" {
  interface Database {
    blobs: {
      hash: string;
      size: number;
      /** The first chunk, so that a small blob is one row. */
      head: Uint8Array;
      /** When these bytes were last stored, to within an hour. */
      put_at: Generated<Date>;
    };
    blob_chunks: {
      hash: string;
      position: number;
      bytes: Uint8Array;
    };
  }
}
