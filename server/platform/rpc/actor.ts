import type { TokenScope } from "../../../shared/team/token-scope.ts";

/** How much of its owner's rights an API token carries. */
export interface TokenLimits {
  scope: TokenScope;
  /** Null for every App. */
  app_id: string | null;
  expires_at: Date | null;
}

/** The person on whose behalf something is done. */
export interface Actor {
  id: string;
  name: string;
  email: string;
  role: "admin" | "member";
  /** Present when they call with an API token. */
  token?: TokenLimits & { id: string };
}
