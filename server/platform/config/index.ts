export { distPath, release, today } from "./installation.ts";
export { createLog, type Log } from "./log.ts";
export {
  createSecrets,
  fingerprintOf,
  LOST,
  LOST_KEY_KINDS,
  type LostKey,
  readSecret,
  readSecretFile,
  type Secrets,
  secretPath,
  secretSource,
} from "./secrets.ts";
export { isLoopback, publicOrigin, readSettings, requestOrigin, type Settings, StartupError } from "./settings.ts";
