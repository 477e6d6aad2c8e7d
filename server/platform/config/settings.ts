import { isIPv4, isIPv6 } from "node:net";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { z } from "zod";

/** Something that whoever runs the command can mend. Its message is printed alone, with no stack. */
export class StartupError extends Error {}

const proxySchema = z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6(), z.literal("loopback")]);

/** There is no way to trust everyone, since any caller could then choose their own address. */
const trustedProxies = z
  .string()
  .transform((text) => text.split(/[\s,]+/).filter(Boolean))
  .refine(
    (entries) => entries.every((entry) => proxySchema.safeParse(entry).success && !entry.endsWith("/0")),
    "must list the addresses of your proxies, like loopback or 10.0.0.5,172.16.0.0/12",
  );

const EXAMPLE = "must look like smtp://user:password@mail.example.com:587?from=stagecraft@example.com";
const ON_THIS_MACHINE = ["localhost", "127.0.0.1", "[::1]"];

function decoded(text: string): string | undefined {
  try {
    return decodeURIComponent(text);
  } catch {
    return undefined;
  }
}

/** A password never travels unencrypted to another machine, unless the address says `security=none`. */
const smtpUrlSchema = z
  .url({ protocol: /^smtps?$/, error: EXAMPLE })
  .transform((text) => {
    const { protocol, hostname, port, username, password, searchParams } = new URL(text);
    const isTls = protocol === "smtps:";
    const user = decoded(username);
    return {
      host: hostname.replace(/^\[|\]$/g, ""),
      port: Number(port || (isTls ? 465 : 587)),
      security: isTls
        ? "tls"
        : (searchParams.get("security") ?? (ON_THIS_MACHINE.includes(hostname) ? "none" : "starttls")),
      username: user,
      password: decoded(password),
      sender: searchParams.get("from") ?? (user?.includes("@") ? user : `stagecraft@${hostname}`),
    };
  })
  .pipe(
    z.object({
      host: z.string().min(1, EXAMPLE),
      port: z.number(),
      security: z.enum(["tls", "starttls", "none"], "may have security=starttls or security=none"),
      username: z.string("must have a percent-encoded user name"),
      password: z.string("must have a percent-encoded password"),
      sender: z.string(),
    }),
  );

export type Environment = Record<string, string | undefined>;

function wholeNumber(min: number, max: number): z.ZodCoercedNumber {
  const error = `must be a whole number from ${min} to ${max}`;
  return z.coerce.number({ error }).int({ error }).min(min, { error }).max(max, { error });
}

function oneOf<const T extends readonly string[]>(values: T): z.ZodType<T[number]> {
  return z.enum(values, { error: `must be one of ${values.join(", ")}` });
}

const webAddress = z.url({ protocol: /^https?$/, error: "must be an address that starts with http:// or https://" });

const publicAddress = webAddress
  .transform((text) => new URL(text))
  .refine((url) => url.pathname === "/", "must have no path, like https://stagecraft.example.com")
  .transform((url) => url.origin);

const hostsWithPorts = z
  .string()
  .transform((text) => text.split(/[\s,]+/).filter(Boolean))
  .refine(
    (entries) => entries.every((entry) => /^[^/@]+:\d+$/.test(entry) && URL.canParse(`http://${entry}`)),
    "must be a list of host:port, like localhost:8080,10.0.0.5:443",
  );

const settingsSchema = z
  .object({
    PORT: wholeNumber(0, 65535).default(4400),
    HOST: z.union([z.hostname(), z.ipv6()], { error: "must be a host name or an IP address" }).default("127.0.0.1"),
    STAGECRAFT_URL: publicAddress.optional(),
    STAGECRAFT_TRUST_PROXY: trustedProxies.optional(),
    DATABASE_URL: z
      .string()
      .regex(/^postgres(ql)?:\/\//, "must be an address that starts with postgres://")
      .optional(),
    STAGECRAFT_DATA_DIR: z.string().optional(),
    STAGECRAFT_SECRET: z.string().optional(),
    STAGECRAFT_NEW_SECRET: z.string().optional(),
    OPENAI_API_KEY: z.string().optional(),
    OPENAI_BASE_URL: webAddress.optional(),
    OPENAI_MODEL: z.string().optional(),
    STAGECRAFT_ALLOW_HOSTS: hostsWithPorts.default([]),
    STAGECRAFT_SMTP_URL: smtpUrlSchema.optional(),
    STAGECRAFT_RATE_LIMIT: wholeNumber(0, 100_000_000).optional(),
    STAGECRAFT_WEBHOOK_RATE_LIMIT: wholeNumber(0, 100_000_000).optional(),
    STAGECRAFT_CONCURRENCY: wholeNumber(1, 10_000).default(64),
    STAGECRAFT_MEMORY_MB: wholeNumber(64, 100_000_000).optional(),
    STAGECRAFT_SANDBOX: oneOf(["auto", "bubblewrap", "unshare", "quickjs", "none"]).default("auto"),
    STAGECRAFT_POSTGRES: oneOf(["auto", "npm"]).default("auto"),
    STAGECRAFT_LOG_LEVEL: oneOf(["debug", "info", "warn", "error", "silent"]).default("warn"),
  })
  // Otherwise links would be made from X-Forwarded-Host, which many proxies pass on from the caller.
  .refine((env) => !env.STAGECRAFT_TRUST_PROXY || env.STAGECRAFT_URL, {
    path: ["STAGECRAFT_TRUST_PROXY"],
    error: "needs STAGECRAFT_URL too",
  })
  .transform((env) => ({
    port: env.PORT,
    host: env.HOST,
    publicUrl: env.STAGECRAFT_URL,
    trustedProxies: env.STAGECRAFT_TRUST_PROXY,
    databaseUrl: env.DATABASE_URL,
    dataDir: resolve(env.STAGECRAFT_DATA_DIR ?? usualDataDir()),
    secret: env.STAGECRAFT_SECRET,
    newSecret: env.STAGECRAFT_NEW_SECRET,
    openai: { apiKey: env.OPENAI_API_KEY, baseUrl: env.OPENAI_BASE_URL, model: env.OPENAI_MODEL },
    allowHosts: env.STAGECRAFT_ALLOW_HOSTS,
    smtp: env.STAGECRAFT_SMTP_URL,
    rateLimit: env.STAGECRAFT_RATE_LIMIT ?? 6000,
    webhookRateLimit: env.STAGECRAFT_WEBHOOK_RATE_LIMIT ?? env.STAGECRAFT_RATE_LIMIT ?? 30_000,
    concurrency: env.STAGECRAFT_CONCURRENCY,
    memoryMb: env.STAGECRAFT_MEMORY_MB,
    sandbox: env.STAGECRAFT_SANDBOX,
    postgres: env.STAGECRAFT_POSTGRES,
    logLevel: env.STAGECRAFT_LOG_LEVEL,
  }));

export type Settings = z.output<typeof settingsSchema>;

/** A blank variable counts as unset, as `NAME=` in a `.env` file intends. */
export function readSettings(env: Environment): Settings {
  const result = settingsSchema.safeParse(Object.fromEntries(Object.entries(env).filter(([, value]) => value?.trim())));
  if (result.success) return result.data;
  const faults = result.error.issues.map((issue) => `The setting ${String(issue.path[0])} ${issue.message}.`);
  throw new StartupError([...new Set(faults)].join("\n"));
}

function usualDataDir(): string {
  if (process.platform === "darwin") return join(homedir(), "Library", "Application Support", "stagecraft");
  return join(process.env.XDG_DATA_HOME || join(homedir(), ".local", "share"), "stagecraft");
}

export function isLoopback(host: string): boolean {
  return ["localhost", "::1", "[::1]"].includes(host) || (isIPv4(host) && host.startsWith("127."));
}

/** Where a request that named `host` came to. */
export function requestOrigin({ publicUrl }: Pick<Settings, "publicUrl">, host: string): string {
  return publicUrl ?? `http://${host}`;
}

/** The address to give to people. */
export function publicOrigin({ publicUrl, host, port }: Pick<Settings, "publicUrl" | "host" | "port">): string {
  if (publicUrl) return publicUrl;
  if (host === "0.0.0.0" || host === "::") return `http://localhost:${port}`;
  return `http://${isIPv6(host) ? `[${host}]` : host}:${port}`;
}
