export const VISIBILITIES = ["private", "team", "public"] as const;
export type Visibility = (typeof VISIBILITIES)[number];

/** The two ways in which an App reaches beyond its editors. Neither depends on the other. */
export interface Switches {
  shared_with_team: boolean;
  public_link: boolean;
}

/** The widest of those that are on. */
export function visibilityOf({ shared_with_team, public_link }: Switches): Visibility {
  return public_link ? "public" : shared_with_team ? "team" : "private";
}
