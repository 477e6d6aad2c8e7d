import { z } from "zod";
import { changesBetween } from "../../../../shared/team/audit.ts";
import { OIDC_CALLBACK_PATH } from "../../../../shared/team/sign-in.ts";
import { isLoopback, LOST } from "../../../platform/config/index.ts";
import type { Db } from "../../../platform/db/index.ts";
import {
  type Actor,
  adminRoute,
  invalidAt,
  publicProcedure,
  router,
  type Services,
} from "../../../platform/rpc/index.ts";
import { audited } from "../../audit/index.ts";
import { discover, type OidcClient, reasonOf } from "./protocol.ts";

type ProviderServices = Pick<Services, "db" | "secrets">;

export interface OidcProvider extends OidcClient {
  name: string;
  domains: string[];
}

const ISSUER = "Enter the provider’s address, starting with https://.";

const issuerSchema = z
  .string()
  .trim()
  .max(2000)
  .pipe(z.url({ protocol: /^https?$/, error: ISSUER }))
  .transform((text) => new URL(text.replace(/\/\.well-known\/openid-configuration$/, "")))
  .refine((url) => url.protocol === "https:" || isLoopback(url.hostname), ISSUER)
  .refine((url) => url.href === url.origin + url.pathname, "Leave passwords and ?parameters out of the address.")
  .transform((url) => url.href);

const domainSchema = z
  .string()
  .trim()
  .toLowerCase()
  .transform((text) => text.replace(/^@/, ""))
  .pipe(z.string().regex(z.regexes.domain, "Enter whole domains, like example.com."));

const providerSchema = z.strictObject({
  name: z
    .string()
    .trim()
    .min(1, "Enter the name that people know the provider by.")
    .max(60, "Use at most 60 characters."),
  issuer: issuerSchema,
  client_id: z.string().trim().min(1, "Enter the client id.").max(1000),
  /** Left out, the saved secret stays, for as long as the issuer does. */
  client_secret: z.string().trim().max(8000).optional(),
  domains: z.array(domainSchema).max(100).default([]),
});

export async function loadProvider({ db, secrets }: ProviderServices): Promise<OidcProvider | undefined> {
  const row = await db.selectFrom("oidc_provider").selectAll().executeTakeFirst();
  if (!row || row.sealed_secret === LOST) return undefined;
  const { name, issuer, client_id, domains } = row;
  return { name, issuer, client_id, domains, client_secret: secrets.decrypt(row.sealed_secret) };
}

async function saveProvider(
  services: ProviderServices,
  actor: Actor,
  { client_secret: typed, ...shown }: z.output<typeof providerSchema>,
): Promise<void> {
  const saved = await loadProvider(services);
  // A saved secret is only ever sent to the issuer that it was entered for.
  const client_secret = typed || (saved?.issuer === shown.issuer ? saved.client_secret : undefined);
  if (!client_secret) throw invalidAt("client_secret", "Enter the client secret.");
  await discover({ ...shown, client_secret }).catch((error: unknown) => {
    throw invalidAt(
      "issuer",
      `No OpenID Connect provider answers as this issuer: ${reasonOf(error)}. Check the address.`,
    );
  });
  const changes = changesBetween(saved && { ...saved, client_secret: null }, shown);
  const row = { ...shown, sealed_secret: services.secrets.encrypt(client_secret) };
  await audited(services.db, { actor, action: "settings.oidc_saved", detail: shown, changes }, (trx) =>
    trx
      .insertInto("oidc_provider")
      .values(row)
      .onConflict((conflict) => conflict.column("only_row").doUpdateSet(row))
      .execute(),
  );
}

async function removeProvider(db: Db, actor: Actor): Promise<void> {
  await audited(db, { actor, action: "settings.oidc_removed" }, (trx) => trx.deleteFrom("oidc_provider").execute());
}

const SSO = "/api/single-sign-on";

const setupSchema = z.object({
  redirect_uri: z.string(),
  provider: z
    .object({ name: z.string(), issuer: z.string(), client_id: z.string(), domains: z.array(z.string()) })
    .nullable(),
});

export const oidcRouter = router({
  /** What the sign-in page offers. */
  offer: publicProcedure.query(
    async ({ ctx }) => (await ctx.db.selectFrom("oidc_provider").select("name").executeTakeFirst()) ?? null,
  ),

  get: adminRoute("GET", SSO, "See how single sign-on is set up")
    .output(setupSchema)
    .query(async ({ ctx }) => {
      const provider = await ctx.db
        .selectFrom("oidc_provider")
        .select(["name", "issuer", "client_id", "domains"])
        .executeTakeFirst();
      return { redirect_uri: ctx.http.origin + OIDC_CALLBACK_PATH, provider: provider ?? null };
    }),

  save: adminRoute("PUT", SSO, "Set up single sign-on")
    .input(providerSchema)
    .output(z.void())
    .mutation(({ ctx, input }) => saveProvider(ctx, ctx.actor, input)),

  remove: adminRoute("DELETE", SSO, "Turn single sign-on off")
    .output(z.void())
    .mutation(({ ctx }) => removeProvider(ctx.db, ctx.actor)),
});
