import { createHmac, randomUUID } from "node:crypto";
import { Webhook } from "standardwebhooks";

export const SECRET = `whsec_${Buffer.from("a secret for tests of triggers").toString("base64")}`;

interface Delivery {
  id?: string;
  secret?: string;
  at?: Date;
}

const hex = (secret: string, ...parts: (string | Buffer)[]): string =>
  parts.reduce((hmac, part) => hmac.update(part), createHmac("sha256", secret)).digest("hex");
const seconds = (at: Date): string => String(Math.floor(at.getTime() / 1000));

/** The headers that each sender signs a body with. */
export const SIGNED_BY = {
  github: (body: string | Buffer, { id = randomUUID(), secret = SECRET }: Delivery = {}) => ({
    "x-github-delivery": id,
    "x-hub-signature-256": `sha256=${hex(secret, body)}`,
  }),
  stripe: (body: string | Buffer, { secret = SECRET, at = new Date() }: Delivery = {}) => ({
    "stripe-signature": `t=${seconds(at)},v1=${"0".repeat(64)},v1=${hex(secret, `${seconds(at)}.`, body)},v0=00`,
  }),
  slack: (body: string | Buffer, { secret = SECRET, at = new Date() }: Delivery = {}) => ({
    "x-slack-request-timestamp": seconds(at),
    "x-slack-signature": `v0=${hex(secret, `v0:${seconds(at)}:`, body)}`,
  }),
  standard: (body: string | Buffer, { id = randomUUID(), secret = SECRET, at = new Date() }: Delivery = {}) => ({
    "webhook-id": id,
    "webhook-timestamp": seconds(at),
    "webhook-signature": `v1,c3RhbGU= ${new Webhook(secret).sign(id, at, body)}`,
  }),
};

export async function send(
  url: string | null,
  body: BodyInit | undefined,
  headers: Record<string, string> = {},
  method = "POST",
) {
  const type = typeof body === "string" && { "content-type": "application/json" };
  const response = await fetch(String(url), { method, body, headers: { ...type, ...headers } });
  const text = await response.text();
  const isJson = response.headers.get("content-type")?.includes("json");
  return { status: response.status, headers: response.headers, text, body: isJson && text ? JSON.parse(text) : text };
}
