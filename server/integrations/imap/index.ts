import { type Integration, troubleOfStatus } from "../../tools/index.ts";
import { withImap } from "./connection.ts";
import { imapMailbox } from "./mailbox.ts";

export const imap: Integration = {
  id: "imap",
  name: "IMAP",
  description: "A mailbox at any provider",
  endpoints: {},
  login: {
    form: {
      example_host: "imap.example.com",
      ports: { tls: 993, starttls: 143, none: 143 },
      password_hint: "Many providers want an app password here, made in your account’s security settings.",
    },
    verify: (login, outside) => withImap(login, outside, async () => {}),
  },
  permissions: [
    {
      id: imapMailbox.permission,
      label: "Read your mail and its attachments",
      effect: "read",
      category: "email",
      scopes: [],
      tools: [],
    },
  ],
  mailbox: imapMailbox,
  trouble: ({ status }) => troubleOfStatus(status, ""),
};
