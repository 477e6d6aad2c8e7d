export type Command = [program: string, ...args: string[]];

/** How to start one interpreter. */
export interface Launch {
  command: Command;
  uid?: number;
  memoryMb: number;
}

/** An interpreter with its runner, before anything confines it. */
export interface Program {
  command: Command;
  /** The files and folders that it must be able to read. */
  reads: string[];
  /** Memory that it maps before any script runs, which should not come out of the script's allowance. */
  reservedBytes?: number;
}
