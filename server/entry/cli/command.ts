import type { Settings } from "../../platform/config/index.ts";
import type { Defer } from "./assemble.ts";

export interface Usage {
  /** The words that choose it, like `users add`. */
  name: string;
  /** The names of its arguments, all required. */
  arguments: string[];
  /** By name, with a placeholder for the value, or null for a switch. A placeholder that ends in … may be repeated. */
  options: Record<string, string | null>;
  summary: string;
}

export interface Command extends Usage {
  /** What it hands to `defer` is closed when it ends. */
  run(call: { settings: Settings; defer: Defer; argument: string; options: Record<string, unknown> }): Promise<void>;
}

/** It needs no settings and no database, and returns its exit code. */
export interface ClientCommand extends Usage {
  run(argument: string, options: Record<string, unknown>): Promise<number>;
}
