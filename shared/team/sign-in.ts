export const OIDC_START_PATH = "/api/oidc/start";
export const OIDC_CALLBACK_PATH = "/api/oidc/callback";

/** A path on this site. Browsers drop tabs and line breaks from an address, and read a backslash as a slash. */
export const LOCAL_PATH = /^\/(?![/\\])\P{Cc}*$/u;

/** Why single sign-on did not let someone in. Only the key travels in the address, so a link cannot put words on the page. */
export const SIGN_IN_FAILURES = {
  not_set_up: "Single sign-on is not set up in this workspace. Sign in with your password.",
  unreachable: "The sign-in provider could not be reached. Try again, or sign in with your password.",
  stale: "That sign-in took too long, or began in another browser or tab. Try again.",
  declined: "The sign-in was cancelled, or the provider did not allow it. Try again.",
  bad_client: "The provider did not accept this workspace’s client id and secret. Ask an admin to check them.",
  bad_reply: "The provider’s answer could not be accepted. Try again, or ask an admin to look in the server’s log.",
  unverified: "The provider did not confirm your email address. Verify it there, or sign in with your password.",
  stranger: "There is no account for your email address here. Ask an admin for an invitation.",
  removed: "You were removed from this workspace. To come back, ask an admin for an invitation.",
  bad_invitation:
    "That invitation is used up, has expired or is for another email address. Ask an admin for a new one.",
  taken: "The account with your email address is connected to someone else at the provider. Ask an admin for help.",
  needs_password:
    "Sign in with your password this once. That connects your account, and next time you will not need it.",
} as const;

export type SignInFailure = keyof typeof SIGN_IN_FAILURES;

export function isSignInFailure(text: string | undefined): text is SignInFailure {
  return text !== undefined && Object.hasOwn(SIGN_IN_FAILURES, text);
}
