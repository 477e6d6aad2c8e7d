import { needsSetup, setupToken } from "../../features/accounts/index.ts";
import { publicOrigin, type Settings } from "../../platform/config/index.ts";
import type { Roles } from "../../platform/rpc/index.ts";
import { type Stagecraft, startStagecraft } from "./compose.ts";

const STOP_LIMIT_MS = 30_000;

export async function serve(settings: Settings, roles: Roles): Promise<void> {
  console.log(settings.databaseUrl ? "Connecting to the database…" : `Opening the database in ${settings.dataDir}…`);
  const stagecraft = await startStagecraft(settings, roles);
  const stopRequested = new Promise((resolve) => {
    // These stay in place, because Ctrl+C under npm delivers its signal twice.
    process.on("SIGINT", resolve).on("SIGTERM", resolve);
  });
  // One request's or one run's stray promise must not take everyone else's down.
  process.on("unhandledRejection", (error) => stagecraft.services.log.error({ err: error }, "Unhandled rejection"));
  console.log(await greeting(stagecraft));
  await stopRequested;
  console.log("Stopping…");
  setTimeout(() => process.exit(1), STOP_LIMIT_MS).unref();
  await stagecraft.close();
}

async function greeting({ services, http }: Stagecraft): Promise<string> {
  if (!http) return "The worker is ready.";
  const origin = publicOrigin({ ...services.settings, port: http.port });
  const ready = `Stagecraft is ready at ${origin}`;
  if (!(await needsSetup(services.db))) return ready;
  const token = setupToken(services);
  if (!token) return `${ready}\nOpen it to create the admin account.`;
  return `${ready}\nCreate the admin account with this one-time link: ${origin}/setup?token=${token}`;
}
