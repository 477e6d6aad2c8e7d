import { isRecord } from "../../../shared/json.ts";
import { covers, type TokenScope } from "../../../shared/team/token-scope.ts";
import { type Db, storableText } from "../db/index.ts";
import type { Actor } from "./context.ts";
import { Refusal } from "./refusal.ts";

/**
 * What a procedure, plain route or socket event asks of an API token. With no subject it is closed to a token for one
 * App, and `any` is open to it, since it tells nothing of other Apps.
 *
 * With no rule it needs a write token for all Apps. Give none to what hands out a link or a secret, even by reading,
 * since those outrank the token.
 */
export type TokenRule = readonly [scope: TokenScope, subject?: TokenSubject | "any"];

/** How to tell which App a call is about. */
export interface TokenSubject {
  /** The key of the input that holds its id. */
  key: string;
  /** For something within an App: what a refusal calls it, and whether it is that App's. */
  part?: { noun: string; belongsTo(db: Db, appId: string, id: string): Promise<boolean> };
}

export const FULL_TOKEN: TokenRule = ["write"];

export function aboutApp(key: string): TokenSubject {
  return { key };
}

/** Why the actor's token falls short of a rule. It only narrows: the operation still checks the owner's rights. */
export async function tokenRefusal(
  db: Db,
  { token }: Actor,
  rule: TokenRule | undefined,
  input: unknown,
): Promise<Refusal | undefined> {
  if (!token) return undefined;
  const [scope, subject] = rule ?? FULL_TOKEN;
  if (!covers(token.scope, scope)) {
    return new Refusal("forbidden", `This needs a token with the scope ${scope}, and this one has ${token.scope}.`);
  }
  if (token.app_id === null || subject === "any") return undefined;
  const limit = `This token is for the App ${token.app_id} alone`;
  if (!subject) return new Refusal("forbidden", `${limit}, and this needs one for all Apps.`);
  const { key, part } = subject;
  const id = isRecord(input) ? input[key] : undefined;
  if (typeof id !== "string") return new Refusal("forbidden", `${limit}. Give \`${key}\`.`);
  if (part ? await part.belongsTo(db, token.app_id, storableText(id)) : id === token.app_id) return undefined;
  return new Refusal("not_found", part ? `${limit}, which has no such ${part.noun}.` : `${limit}.`);
}
