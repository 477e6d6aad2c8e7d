import { z } from "zod";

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
export const smtpUrlSchema = z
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
