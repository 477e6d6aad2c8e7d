import { z } from "zod";

export const belongsToSchema = z
  .enum(["app", "me"], "It belongs to app or to me.")
  .describe("`app`: it runs as the App, and all its editors have it. `me`: it runs as you, and is yours alone");
export type BelongsTo = z.output<typeof belongsToSchema>;

export const AUTOMATION_KINDS = ["schedule", "trigger", "webhook", "public_link"] as const;

/** Something that starts runs, or sends their results, while nobody is there. */
export interface Automation {
  kind: (typeof AUTOMATION_KINDS)[number];
  id: string;
  app_id: string;
  /** A member's id, or `app_id` when it belongs to the App. */
  owner_id: string;
  /** Its own name, or else what it is in a few words. For those who may see it. */
  name: string;
  enabled: boolean;
  /** The page on which it is set up. */
  path: string;
}

/** A public link's id as an automation. It is no secret, and outlasts the link's address. */
export function publicLinkId(appId: string): string {
  return appId.replace("app_", "link_");
}
