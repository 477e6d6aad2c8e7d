export const SCRIPT_LIMITS = {
  memoryMb: 1024,
  tmpMb: 256,
  /** Room for the largest upload in base64. */
  messageMb: 150,
  printedChars: 100_000,
  errorChars: 2_000,
  callsAtOnce: 16,
  callsWaiting: 10_000,
  /** Threads count too, and under a root server every interpreter draws on the same allowance. */
  processes: 4_096,
  /** Neither JavaScript engine ever unloads a module. */
  scriptsPerInterpreter: 1_000,
} as const;

export const MB = 1024 * 1024;
