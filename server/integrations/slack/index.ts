import { z } from "zod";
import { type Integration, type Reply, type Trouble, troubleOfStatus } from "../../tools/index.ts";
import { listChannels, postMessage, readMessages, uploadFile } from "./tools.ts";

const CHANNEL_SCOPES = ["channels:read", "groups:read"];

const errorSchema = z.object({ ok: z.literal(false), error: z.string(), needed: z.string().optional() });

const KINDS: [Trouble["kind"], RegExp][] = [
  ["token", /^(invalid_auth|not_authed|token_revoked|token_expired|account_inactive)$/],
  ["busy", /^(rate_?limited|service_unavailable)$/],
  // Slack warns that part of the operation may have succeeded.
  ["broken", /^(fatal_error|internal_error)$/],
];

const ADVICE = new Map([
  ["not_in_channel", "Join the channel, or invite the bot to it with /invite."],
  ["channel_not_found", "Check the channel's name. A private one must have you, or the bot, as a member."],
  ["is_archived", "That channel is archived."],
]);

export const slack: Integration = {
  id: "slack",
  name: "Slack",
  description: "Channels, messages and files",
  endpoints: {
    authorize: "https://slack.com/oauth/v2/authorize",
    token: "https://slack.com/api/oauth.v2.access",
    api: "https://slack.com/api",
  },
  // `scope` would give everyone the same bot token. `user_scope` acts as the person.
  oauth: { scopeParameter: "user_scope", scopeSeparator: ",", baseScopes: [], parameters: {} },
  key: {
    label: "Bot token",
    hint: "It starts with xoxb-, and is under OAuth & Permissions in your Slack app. Posting needs chat:write; uploading needs files:write, channels:read and groups:read.",
  },
  guide: {
    url: "https://api.slack.com/apps",
    steps: [
      "Create a Slack app from scratch, in your workspace.",
      "Under OAuth & Permissions, add the redirect address below (Slack wants https), and the scopes below as User Token Scopes.",
      "Copy the client id and secret from Basic Information.",
    ],
  },
  permissions: [
    {
      id: "read",
      label: "Read the channels that you can see",
      effect: "read",
      category: "chat",
      scopes: [...CHANNEL_SCOPES, "channels:history", "groups:history", "users:read"],
      tools: [listChannels, readMessages],
    },
    {
      id: "post",
      label: "Post messages as you",
      effect: "write",
      category: "chat",
      scopes: ["chat:write"],
      tools: [postMessage],
    },
    {
      id: "upload",
      label: "Share files as you",
      effect: "write",
      category: "chat",
      scopes: [...CHANNEL_SCOPES, "files:write"],
      tools: [uploadFile],
    },
  ],
  /** Slack's errors come with the status 200. */
  trouble({ status, body }: Reply): Trouble | undefined {
    const { error, needed } = errorSchema.safeParse(body).data ?? {};
    if (error === undefined) return troubleOfStatus(status, "");
    const advice = needed ? `The token needs the scope ${needed}.` : ADVICE.get(error);
    const kind = KINDS.find(([, pattern]) => pattern.test(error))?.[0] ?? "refused";
    return { kind, message: advice ? `${error}. ${advice}` : error };
  },
  async account(api): Promise<string> {
    const schema = z.object({ user: z.string(), team: z.string() });
    const { user, team } = await api.ask({ method: "POST", to: "api", path: "/auth.test", prepares: true }, schema);
    return `${user} in ${team}`;
  },
  revocation: () => ({ to: "api", path: "/auth.revoke" }),
};

export { escapeSlackText } from "./tools.ts";
