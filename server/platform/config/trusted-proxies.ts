import { z } from "zod";

const proxySchema = z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6(), z.literal("loopback")]);

/** There is no way to trust everyone, since any caller could then choose their own address. */
export const trustedProxies = z
  .string()
  .transform((text) => text.split(/[\s,]+/).filter(Boolean))
  .refine(
    (entries) => entries.every((entry) => proxySchema.safeParse(entry).success && !entry.endsWith("/0")),
    "must list the addresses of your proxies, like loopback or 10.0.0.5,172.16.0.0/12",
  );
