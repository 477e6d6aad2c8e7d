import { z } from "zod";
import { idSchema } from "../app/ids.ts";
import { loginFormSchema } from "./login.ts";

export const CALLBACK_PATH = "/connects/callback";

const permissionSchema = z.object({
  id: z.string(),
  /** What it lets an App do, like "Read your mail". */
  label: z.string(),
  effect: z.enum(["read", "write"]),
});
export type PermissionView = z.output<typeof permissionSchema>;

/** An integration as one person finds it. */
export const integrationViewSchema = z.object({
  id: z.string(),
  name: z.string(),
  description: z.string(),
  /** An admin has entered its OAuth client. */
  can_authorize: z.boolean(),
  /** A restore has lost its client secret. */
  secret_lost: z.boolean(),
  /** Present when a key may be pasted. */
  key: z.object({ label: z.string(), hint: z.string() }).nullable(),
  /** Present when a person names a server, and signs in there with a password. */
  login: loginFormSchema.nullable(),
  /** Present when a trigger can watch its mail, given that permission. */
  mailbox: z.object({ permission: z.string() }).nullable(),
  permissions: z.array(permissionSchema),
  connect: z
    .object({
      account: z.string().nullable(),
      permissions: z.array(z.string()),
      pasted: z.boolean(),
      lapsed: z.boolean(),
      /** It has lapsed because a restore lost its tokens. */
      lost: z.boolean(),
      created_at: z.string(),
    })
    .nullable(),
});
export type IntegrationView = z.output<typeof integrationViewSchema>;

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

const endpointSchema = z
  .string()
  .trim()
  .max(2000)
  .refine((text) => {
    const url = URL.parse(text);
    if (!url || url.username || url.password || url.hash) return false;
    return url.protocol === "https:" || (url.protocol === "http:" && LOOPBACK.test(url.hostname));
  }, "Write an address that starts with https://.")
  .transform((text) => new URL(text).href.replace(/\/+$/, ""));

/** A bare name means https, so that a key is sent in the clear only where the admin spells that out. */
const originSchema = z
  .string()
  .trim()
  .max(300)
  .transform((text) => (text.includes("://") ? text : `https://${text}`))
  .refine((text) => {
    const url = URL.parse(text);
    return url !== null && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/` && !text.includes("*");
  }, "Write each host in full and with no path, like api.example.com.")
  .transform((text) => new URL(text).origin);

const plainText = (most: number): z.ZodString =>
  z
    .string()
    .max(most)
    .regex(/^[ -~]*$/, "Use only plain letters, digits and punctuation.");

/** A token or a secret, as pasted. */
export const secretSchema = z
  .string()
  .trim()
  .min(6, "This is too short to be a key. Paste all of it.")
  .max(8000)
  .regex(/^[ -~]+$/, "This holds a line break or a character that no key has. Copy it again.");

/** A service that an admin describes. It has no tools of its own, and signs `http_request` in. */
const serviceSchema = z.object({
  name: z
    .string()
    .trim()
    .min(1, "Give the service a name.")
    .max(60)
    .regex(/^\P{C}*$/u, "Use only printable characters."),
  hosts: z.array(originSchema).min(1, "Name at least one host.").max(20),
  auth: z.enum(["key", "oauth"]),
  header: z
    .string()
    .trim()
    .regex(/^[\w-]{1,100}$/, "Write a header's name, like Authorization or X-Api-Key.")
    .default("Authorization"),
  /** Comes before the token, with a space. */
  prefix: plainText(40).trim().default("Bearer"),
  scopes: z.array(plainText(300)).max(50).default([]),
});
export type Service = z.output<typeof serviceSchema>;

/** What an admin enters, apart from the client secret. */
export const setupSchema = z.object({
  client_id: plainText(500).trim().default(""),
  /** By name. For a built-in provider, only those that differ from its own. */
  endpoints: z.record(z.string(), endpointSchema).default({}),
  service: serviceSchema.optional(),
});
export type Setup = z.output<typeof setupSchema>;

export const setupInputSchema = setupSchema.extend({
  id: idSchema,
  client_secret: secretSchema.optional().describe("When left out, the saved one is kept unless an address changes"),
});
export type SetupInput = z.output<typeof setupInputSchema>;

export const setupViewSchema = z.object({
  id: z.string(),
  name: z.string(),
  saved: z.boolean(),
  client_id: z.string(),
  has_secret: z.boolean(),
  secret_lost: z.boolean(),
  endpoints: z.record(z.string(), z.string()),
  /** Null for a service of the admin's own. */
  guide: z.object({ url: z.string(), steps: z.array(z.string()) }).nullable(),
  service: z
    .object({
      name: z.string(),
      hosts: z.array(z.string()),
      auth: z.enum(["key", "oauth"]),
      header: z.string(),
      prefix: z.string(),
      scopes: z.array(z.string()),
    })
    .nullable(),
  scopes: z.array(z.string()),
  takes_key: z.boolean(),
  /** How many people have connected. */
  people: z.number(),
  /** The names of the shared connects that are connected. */
  shared: z.array(z.string()),
});
export type SetupView = z.output<typeof setupViewSchema>;
