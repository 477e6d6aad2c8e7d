import type { Outputs } from "../../api/trpc.ts";

export type Budget = Outputs["budgets"]["list"][number];

export interface Scope {
  id: Budget["scope"];
  title: string;
  description: string;
  /** What a budget with no subject applies to. */
  everyone: string;
}

export const SCOPES: Scope[] = [
  {
    id: "run",
    title: "For each run",
    description: "The most that one run may spend, with the runs that it starts.",
    everyone: "Every App",
  },
  {
    id: "app",
    title: "For an App, each month",
    description: "The most that all of an App's runs may spend in a calendar month (UTC).",
    everyone: "Every App",
  },
  {
    id: "person",
    title: "For a person, each month",
    description: "The most that all of a person's runs and chats may spend in a calendar month (UTC).",
    everyone: "Every person",
  },
];
