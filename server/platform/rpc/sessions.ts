import type { Actor } from "./actor.ts";

/** `Set-Cookie` values for the reply. */
type Cookies = string[];

/** Passwords and browser sessions. Each method throws a `Refusal` for what it will not do. */
export interface Sessions {
  /** The cookies prolong a session that is in use. */
  read(headers: Headers): Promise<{ actor: Actor | null; cookies: Cookies }>;
  /** Wrong passwords are counted by whom they come `from`. */
  signIn(email: string, password: string, from: { address: string; headers: Headers }): Promise<Cookies>;
  /** For someone who has shown who they are in another way, which the audit log names. */
  start(userId: string, method: string): Promise<Cookies>;
  signOut(headers: Headers): Promise<Cookies>;
  /** Ends the user's other sessions. */
  changePassword(headers: Headers, current: string, next: string): Promise<Cookies>;
  /** A one-time link, which replaces the user's earlier ones. It ends with the API token that asked for it. */
  passwordLink(userId: string, origin: string, tokenId?: string): Promise<string>;
  /** Whose password a link sets, if it still works. */
  readPasswordLink(token: string): Promise<{ email: string }>;
  /** Spends a link's token, ends the user's sessions and starts a new one. */
  setPassword(token: string, password: string): Promise<Cookies>;
}
