import type { ColumnType, Generated } from "kysely";
import type { Reading } from "../../../shared/table/reading.ts";

declare module "../../platform/db/database.ts" {
  interface Database {
    /** Its meaning never changes: a correction to how a file is read makes a new upload of the same blob. */
    uploads: {
      id: string;
      owner_id: string;
      blob_hash: string;
      name: string;
      mime: string;
      size: number;
      /** Set on a visitor's upload, which belongs to the App's owner and is kept for a day. */
      link_token: string | null;
      /** Those that its uploader reads, such as `es,en`. They suggest the code page of a text. */
      languages: string | null;
      reading: ColumnType<Reading, string | undefined, never>;
      created_at: Generated<Date>;
      /** When a run last read it, or else when it was made. */
      used_at: Generated<Date>;
    };
  }
}
