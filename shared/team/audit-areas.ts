// Apart from the actions, which every page would otherwise load to read its address.

export const AUDIT_AREAS = [
  "sign_in",
  "team",
  "token",
  "app",
  "table",
  "sharing",
  "connect",
  "skill",
  "settings",
] as const;
export type AuditArea = (typeof AUDIT_AREAS)[number];
