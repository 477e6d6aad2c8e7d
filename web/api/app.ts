import { createContext, use } from "react";
import type { Outputs } from "./trpc.ts";

export type App = Outputs["apps"]["get"];

export const AppContext = createContext<App | null>(null);

/** The App whose tabs are open, at its latest version. */
export function useApp(): App {
  const app = use(AppContext);
  if (!app) throw new Error("useApp is only for pages under /apps/$appId.");
  return app;
}

export const RunningAppContext = createContext<App | null>(null);

/** The same App at the version that runs where none is named. Forms, schedules, triggers and webhooks go by this one. */
export function useRunningApp(): App {
  const app = useApp();
  return use(RunningAppContext) ?? app;
}

export function runningVersion({ version, live_version }: Pick<App, "version" | "live_version">): number {
  return live_version ?? version;
}
