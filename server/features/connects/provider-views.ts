import type { ProviderView } from "../../../shared/connects/provider.ts";
import type { Db } from "../../platform/db/index.ts";
import { lostConnects } from "./calls/credential.ts";
import { loadProviders } from "./providers/load-providers.ts";
import { permissionsWithin } from "./providers/provider.ts";

/** Every provider, with one person's connect. A public link's run is nobody's. */
export async function providerViews(db: Db, userId: string | null): Promise<ProviderView[]> {
  const rows =
    userId === null ? [] : await db.selectFrom("connects").selectAll().where("user_id", "=", userId).execute();
  const lost = userId !== null && rows.some(({ lapsed }) => lapsed) ? await lostConnects(db, userId) : [];
  return (await loadProviders(db)).map((provider) => {
    const { id, name, description, oauth, setup, key, permissions } = provider;
    const row = rows.find(({ provider_id }) => provider_id === id);
    return {
      id,
      name,
      description,
      can_authorize: Boolean(oauth && setup?.client_id && !provider.secretLost),
      secret_lost: provider.secretLost,
      key: key ?? null,
      permissions: permissions.map((permission) => ({
        id: permission.id,
        label: permission.label,
        effect: permission.effect,
      })),
      connect: row
        ? {
            account: row.account,
            permissions: permissionsWithin(provider, row.scopes),
            pasted: row.scopes === null,
            lapsed: row.lapsed,
            lost: lost.includes(id),
            created_at: row.created_at.toISOString(),
          }
        : null,
    };
  });
}
