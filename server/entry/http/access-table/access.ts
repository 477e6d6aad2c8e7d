/**
 * The owner made the App and its runs, and the editor may edit it. The teammate meets it shared with the team, and
 * reviews its gate. The outsider and the admin are members too, but meet it private.
 */
export const CALLERS = ["owner", "editor", "teammate", "outsider", "admin", "anonymous"] as const;
export type Caller = (typeof CALLERS)[number];

/** The status that each caller gets. 200 stands for any success or redirect. */
export type Access = Record<Caller, number>;

export function everyone(status: number): Access {
  return { owner: status, editor: status, teammate: status, outsider: status, admin: status, anonymous: status };
}

export const ANYONE = everyone(200);
export const MEMBERS: Access = { ...ANYONE, anonymous: 401 };
export const ADMINS: Access = { ...everyone(403), admin: 200, anonymous: 401 };

/** What someone may not see does not exist for them. */
export const NOBODY: Access = { ...everyone(404), anonymous: 401 };
export const APP_READERS: Access = { ...NOBODY, owner: 200, editor: 200, teammate: 200 };
export const APP_EDITORS: Access = { ...APP_READERS, teammate: 403 };
export const APP_OWNER: Access = { ...APP_EDITORS, editor: 403 };

/** For a run, upload, pin or token, all of which the owner made. */
export const ITS_MAKER: Access = { ...NOBODY, owner: 200 };
