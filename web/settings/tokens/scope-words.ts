import type { TokenScope } from "../../../shared/team/token-scope.ts";

export const SCOPE_WORDS: Record<TokenScope, { label: string; allApps: string; oneApp: string }> = {
  read: {
    label: "Read",
    allApps: "Reads Apps, runs and artifacts, and changes nothing.",
    oneApp: "Reads this App, its runs and their artifacts, and changes nothing.",
  },
  run: {
    label: "Run",
    allApps: "Reads, uploads files, starts and cancels runs, and answers reviews. Cannot approve writes.",
    oneApp: "Reads this App, starts and cancels its runs, and answers reviews. Cannot approve writes.",
  },
  write: {
    label: "Write",
    allApps: "Does all that you can, settings included.",
    oneApp: "Reads and runs this App, approves its writes, and saves new versions of it.",
  },
};
