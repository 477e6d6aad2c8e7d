import type { Generated } from "kysely";
import type { TokenScope } from "../../../shared/team/token-scope.ts";

/** better-auth keeps further columns, which no other code reads. */
declare module "../../platform/db/database.ts" {
  interface Database {
    users: {
      id: string;
      name: string;
      email: string;
      role: "admin" | "member";
      /** No person: it owns things and runs as them, cannot sign in, and has its id for an address. */
      is_service: Generated<boolean>;
      invitation_id: string | null;
      /** They typed the address themselves, and neither an admin nor the OIDC provider has vouched for it. */
      email_unconfirmed: Generated<boolean>;
      wants_email: Generated<boolean>;
      created_at: Generated<Date>;
      /** The row stays, for history. Its address moves to `removed_email`, so that a new account can have it. */
      removed_at: Date | null;
      removed_email: string | null;
      /** The member who took over when they were removed. */
      heir_id: string | null;
    };
    /** A view: the people who answer for an App's service account, who are its owner and its editors. */
    account_holders: { account_id: string; user_id: string };
    sessions: {
      user_id: string;
    };
    credentials: {
      id: string;
      user_id: string;
      provider_id: string;
      account_id: string;
      password: string | null;
    };
    verifications: {
      /** For a password link, the user's id. */
      value: string;
      /** The API token that made the link, and that it is deleted with. */
      token_id: string | null;
    };
    api_tokens: {
      id: string;
      user_id: string;
      name: string;
      hash: string;
      /** The token's first characters, by which its owner can tell it from the others. */
      start: string;
      /** The token that made it, and that it is deleted with. */
      parent_id: string | null;
      scope: Generated<TokenScope>;
      app_id: string | null;
      expires_at: Date | null;
      created_at: Generated<Date>;
      last_used_at: Date | null;
    };
    invitations: {
      id: string;
      hash: string;
      role: "admin" | "member";
      /** The only address that may use it. */
      email: string | null;
      uses_left: number;
      inviter_id: string;
      /** The API token that made it, and that it is revoked with. */
      token_id: string | null;
      created_at: Generated<Date>;
      expires_at: Date;
    };
    oidc_provider: {
      only_row: Generated<boolean>;
      name: string;
      issuer: string;
      client_id: string;
      sealed_secret: string;
      /** A verified address in one of these joins without an invitation. */
      domains: string[];
    };
    oidc_identities: {
      issuer: string;
      subject: string;
      user_id: string;
    };
  }
}
