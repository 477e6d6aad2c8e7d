import { z } from "zod";
import { type Integration, type Reply, type Trouble, troubleOfStatus } from "../../tools/index.ts";
import { listEvents } from "./calendar.ts";
import { createDraft, getAttachment, listMessages, readMessage, sendMessage } from "./gmail.ts";
import { gmailMailbox } from "./gmail-mailbox.ts";
import { appendRows, readRows } from "./sheets.ts";

const scope = (name: string): string[] => [`https://www.googleapis.com/auth/${name}`];

const errorSchema = z.object({
  error: z.object({ message: z.string(), errors: z.array(z.object({ reason: z.string().optional() })).default([]) }),
});

export const google: Integration = {
  id: "google",
  name: "Google",
  description: "Gmail, Sheets and Calendar",
  endpoints: {
    authorize: "https://accounts.google.com/o/oauth2/v2/auth",
    token: "https://oauth2.googleapis.com/token",
    revoke: "https://oauth2.googleapis.com/revoke",
    userinfo: "https://www.googleapis.com/oauth2/v3/userinfo",
    gmail: "https://gmail.googleapis.com",
    sheets: "https://sheets.googleapis.com",
    calendar: "https://www.googleapis.com",
  },
  oauth: {
    scopeParameter: "scope",
    scopeSeparator: " ",
    baseScopes: scope("userinfo.email"),
    // Without these two, Google gives a refresh token only the first time, or never.
    parameters: { access_type: "offline", prompt: "consent" },
  },
  guide: {
    url: "https://console.cloud.google.com/apis/credentials",
    steps: [
      "In a Google Cloud project, enable the Gmail, Google Sheets and Google Calendar APIs.",
      "Set up the consent screen. Choose Internal if you have Google Workspace: an External app in testing lets in only its test users, and for 7 days at a time.",
      "Create an OAuth client of the type Web application, with the redirect address below.",
    ],
  },
  permissions: [
    {
      id: "mail_read",
      label: "Read your mail and its attachments",
      effect: "read",
      category: "email",
      scopes: scope("gmail.readonly"),
      tools: [listMessages, readMessage, getAttachment],
    },
    {
      id: "mail_draft",
      label: "Write drafts in your mailbox",
      effect: "write",
      category: "email",
      scopes: scope("gmail.compose"),
      tools: [createDraft],
    },
    {
      id: "mail_send",
      label: "Send mail as you",
      effect: "write",
      category: "email",
      scopes: scope("gmail.send"),
      tools: [sendMessage],
    },
    {
      id: "sheets_read",
      label: "Read your spreadsheets",
      effect: "read",
      category: "spreadsheets",
      scopes: scope("spreadsheets.readonly"),
      tools: [readRows],
    },
    {
      id: "sheets_append",
      label: "Add rows to your spreadsheets",
      effect: "write",
      category: "spreadsheets",
      scopes: scope("spreadsheets"),
      tools: [appendRows],
    },
    {
      id: "calendar_read",
      label: "See the events in your calendars",
      effect: "read",
      category: "calendar",
      scopes: scope("calendar.events.readonly"),
      tools: [listEvents],
    },
  ],
  mailbox: gmailMailbox,
  trouble({ status, body }: Reply): Trouble | undefined {
    const { message = "", errors = [] } = errorSchema.safeParse(body).data?.error ?? {};
    const isRateLimit = status === 403 && errors.some(({ reason = "" }) => /rateLimitExceeded/i.test(reason));
    return isRateLimit ? { kind: "busy", message } : troubleOfStatus(status, message);
  },
  account: async (api) => (await api.ask({ to: "userinfo" }, z.object({ email: z.string() }))).email,
  revocation: ({ access, refresh }) => ({ method: "POST", to: "revoke", form: { token: refresh ?? access } }),
};
