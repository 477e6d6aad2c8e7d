import { ACCOUNT_COMMANDS } from "./account-commands.ts";
import { BACKUP_COMMANDS } from "./backup-commands.ts";
import type { Command } from "./command.ts";
import { SECRET_COMMANDS } from "./secret-commands.ts";
import { SERVE_COMMANDS } from "./serve-commands.ts";

/** The commands that read the server's settings and open its database. */
export const SERVER_COMMANDS: Command[] = [
  ...SERVE_COMMANDS,
  ...ACCOUNT_COMMANDS,
  ...BACKUP_COMMANDS,
  ...SECRET_COMMANDS,
];
