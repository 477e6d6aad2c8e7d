import { z } from "zod";

const SECURITIES = ["tls", "starttls", "none"] as const;
export type Security = (typeof SECURITIES)[number];

const HOST_HELP = "Enter a host name, like mail.example.com.";
const PORT_HELP = "A port is a number from 1 to 65535.";
const ONE_LINE = /^\P{Cc}*$/u;

/** What a person enters for a connect to a server of their own choosing. */
export const loginInputSchema = z.object({
  host: z
    .string(HOST_HELP)
    .trim()
    .toLowerCase()
    .pipe(z.union([z.hostname(), z.ipv6()], HOST_HELP)),
  port: z
    .int(PORT_HELP)
    .min(1, PORT_HELP)
    .max(65535, PORT_HELP)
    .optional()
    .describe("The usual one for `security` when left out"),
  security: z.enum(SECURITIES).default("tls").describe("`none` sends the password in the clear"),
  username: z
    .string("Enter the user name.")
    .trim()
    .min(1, "Enter the user name.")
    .max(254)
    .regex(ONE_LINE, "Write the user name on one line."),
  password: z
    .string("Enter the password.")
    .min(1, "Enter the password.")
    .max(2000)
    .regex(ONE_LINE, "This holds a line break or a character that no password has. Copy it again."),
  address: z
    .email("Enter an email address, like you@example.com.")
    .max(254)
    .optional()
    .describe("A mailbox's address, where the user name is not that"),
});

/** A login as it is kept, without its password. */
export const serverSchema = z.object({
  host: z.string(),
  port: z.int(),
  security: z.enum(SECURITIES),
  username: z.string(),
  address: z.string().optional(),
});
export type Server = z.output<typeof serverSchema>;

export interface Login extends Server {
  password: string;
}

export const loginFormSchema = z.object({
  example_host: z.string(),
  ports: z.record(z.enum(SECURITIES), z.int()).describe("The usual port for each kind of encryption"),
  password_hint: z.string(),
});
export type LoginForm = z.output<typeof loginFormSchema>;
