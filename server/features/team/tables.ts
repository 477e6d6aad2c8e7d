import type { ColumnType, Generated } from "kysely";
import type { AuditAction, AuditDetail } from "../../../shared/team/audit.ts";

declare module "../../platform/db/database.ts" {
  interface Database {
    /** Never changed. */
    audit_log: {
      id: Generated<number>;
      at: Generated<Date>;
      actor_id: string | null;
      action: AuditAction;
      app_id: string | null;
      /** Null for an App that was private at the time. */
      app_name: string | null;
      detail: ColumnType<AuditDetail, string, never>;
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
