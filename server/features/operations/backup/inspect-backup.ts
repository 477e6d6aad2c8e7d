import { MIGRATIONS } from "../../../../migrations/index.ts";
import { release, StartupError } from "../../../platform/config/index.ts";
import { FORMAT, type Header, headerSchema, markSchema } from "./backup-format.ts";
import { BackupReader } from "./backup-reader.ts";

/** Reads the whole file, and refuses one that this release cannot restore. */
export async function inspectBackup(path: string): Promise<Header> {
  const reader = new BackupReader(path);
  try {
    const line = await reader.line();
    const mark = markSchema.safeParse(line).data;
    if (!mark) throw reader.foreign();
    const header = headerSchema.safeParse(line).data;
    if (mark.stagecraft_backup > FORMAT || header?.migrations.some((name) => !Object.hasOwn(MIGRATIONS, name))) {
      throw new StartupError(
        `${path} was made by a newer Stagecraft (${mark.release}) than this one (${release()}). Update Stagecraft to restore it.`,
      );
    }
    if (!header) throw reader.damaged();
    await reader.skipToEnd();
    return header;
  } finally {
    reader.close();
  }
}
