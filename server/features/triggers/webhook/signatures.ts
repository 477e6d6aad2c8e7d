import { createHmac, hash, timingSafeEqual } from "node:crypto";
import { SCHEME_NAMES, type Scheme, type WebhookConfig } from "../../../../shared/triggers/webhook.ts";

export type RequestHeaders = Record<string, string>;

interface Signed {
  /** What the sender puts before the body. */
  prefix: string;
  /** Seconds since 1970, where the scheme has them. */
  time?: string;
  /** Several, while the sender changes its secret. */
  signatures: string[];
}

interface SigningScheme {
  headers: string;
  encoding: "hex" | "base64";
  read(headers: RequestHeaders): Signed | undefined;
  key?(secret: string): Buffer;
}

/** Stripe's libraries, Slack's guide and Standard Webhooks' all allow this much. */
const WINDOW_SECONDS = 300;

const after = (label: string, parts: string[]): string[] =>
  parts.flatMap((part) => (part.startsWith(label) ? part.slice(label.length) : []));

/** Svix, which many services send through, names the same headers otherwise. */
export function standardHeader(headers: RequestHeaders, name: "id" | "timestamp" | "signature"): string | undefined {
  return headers[`webhook-${name}`] ?? headers[`svix-${name}`];
}

const standardKey = (secret: string): string => secret.replace(/^whsec_/, "");

/** Each is HMAC-SHA256 of a prefix and the body's bytes. The makers' libraries take text, and so no file or other charset. */
const SIGNING: Record<Exclude<Scheme, "header">, SigningScheme> = {
  github: {
    headers: "X-Hub-Signature-256",
    encoding: "hex",
    read: ({ "x-hub-signature-256": header }) =>
      header ? { prefix: "", signatures: after("sha256=", [header]) } : undefined,
  },
  stripe: {
    headers: "Stripe-Signature",
    encoding: "hex",
    read({ "stripe-signature": header = "" }): Signed | undefined {
      const parts = header.split(",").map((part) => part.trim());
      const [time] = after("t=", parts);
      return time ? { prefix: `${time}.`, time, signatures: after("v1=", parts) } : undefined;
    },
  },
  slack: {
    headers: "X-Slack-Signature and X-Slack-Request-Timestamp",
    encoding: "hex",
    read: ({ "x-slack-signature": header, "x-slack-request-timestamp": time }) =>
      header && time ? { prefix: `v0:${time}:`, time, signatures: after("v0=", [header]) } : undefined,
  },
  standard: {
    headers: "webhook-id, webhook-timestamp and webhook-signature",
    encoding: "base64",
    read(headers): Signed | undefined {
      const [id, time, header] = (["id", "timestamp", "signature"] as const).map((name) =>
        standardHeader(headers, name),
      );
      return id && time && header
        ? { prefix: `${id}.${time}.`, time, signatures: after("v1,", header.split(" ")) }
        : undefined;
    },
    key: (secret) => Buffer.from(standardKey(secret), "base64"),
  },
};

type Verify = NonNullable<WebhookConfig["verify"]>;

export function secretHeaderOf({ header = "authorization" }: Verify): string {
  return header.toLowerCase();
}

/** Why a request is not the sender's, or undefined if it is. */
export function signatureFault(
  verify: Verify,
  secret: string,
  headers: RequestHeaders,
  body: Buffer,
  now: Date,
): string | undefined {
  if (verify.scheme === "header") {
    const given = headers[secretHeaderOf(verify)] ?? "";
    const isRight = [given, given.replace(/^bearer\s+/i, "")].some((text) => isSame(text, secret));
    return isRight ? undefined : `The header ${verify.header ?? "Authorization"} does not hold the secret.`;
  }
  const scheme = SIGNING[verify.scheme];
  const signed = scheme.read(headers);
  if (!signed) return `The request is not signed. ${SCHEME_NAMES[verify.scheme]} would send ${scheme.headers}.`;
  const right = createHmac("sha256", scheme.key?.(secret) ?? secret)
    .update(signed.prefix)
    .update(body)
    .digest(scheme.encoding);
  if (!signed.signatures.some((given) => isSame(given, right)))
    return "The signature is wrong. The sender has another secret, or the body was changed on its way.";
  const age = signed.time === undefined ? 0 : now.getTime() / 1000 - Number(signed.time);
  if (Math.abs(age) <= WINDOW_SECONDS) return undefined;
  return `The signature's time is more than ${WINDOW_SECONDS / 60} minutes from this server's. It is a replay, or a clock is wrong.`;
}

function isSame(a: string, b: string): boolean {
  return timingSafeEqual(hash("sha256", a, "buffer"), hash("sha256", b, "buffer"));
}

/** Node reads any text as Base64, and may be left with an empty key, which anyone could sign with. */
export function secretFault(scheme: Scheme, secret: string): string | undefined {
  if (scheme !== "standard" || /^[A-Za-z\d+/]{8,}={0,2}$/.test(standardKey(secret))) return undefined;
  return "A Standard Webhooks secret is Base64, usually after whsec_. Copy all of it.";
}
