import { type Logger, pino } from "pino";
import type { Settings } from "./settings.ts";

export type Log = Logger;

/** Writes to standard error, since a command's result has standard output to itself. */
export function createLog(level: Settings["logLevel"]): Log {
  const formatters = { level: (label: string) => ({ level: label }) };
  return pino({ level, formatters, timestamp: pino.stdTimeFunctions.isoTime }, process.stderr);
}
