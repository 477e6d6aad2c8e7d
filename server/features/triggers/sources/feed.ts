import { z } from "zod";
import type { FeedConfig } from "../../../../shared/triggers/feed.ts";
import { invalidAt } from "../../../platform/rpc/index.ts";
import { identifyItems, readFeed, sightingsSchema } from "../../../tools/index.ts";
import { lookFailure } from "./look-failure.ts";
import type { Item, Source } from "./source.ts";

const cursorSchema = z.object({
  validators: z.object({ etag: z.string().optional(), last_modified: z.string().optional() }),
  sightings: sightingsSchema,
});

export const feedSource: Source<FeedConfig> = {
  check(_services, _owner, { url }): void {
    if (!URL.canParse(url)) throw invalidAt("config.url", "Enter an address that starts with https:// or http://.");
  },

  /** A new password is the same feed. */
  identity({ url }): string {
    const { host, pathname, search } = new URL(url);
    return `${host}${pathname}${search}`;
  },

  async look({ services, owner, config, cursor, signal, take }): Promise<void> {
    const last = cursorSchema.safeParse(cursor).data;
    const principal = { userId: owner.id, privateHosts: true };
    const reader = { allowHosts: services.settings.allowHosts, principal, signal };
    const reading = await readFeed(new URL(config.url), reader, last?.validators);
    if (reading.status === "failed") throw lookFailure(reading);
    if (reading.status === "unchanged") return;
    const { feed, validators } = reading;
    const { items, sightings } = identifyItems(feed, last?.sightings);
    const listed = items.map(
      ({ key, id, item: { guid: _, ...item } }): Item => ({
        key,
        load: () => ({ event: { id, ...item, feed: feed.title }, title: item.title || item.summary || item.link }),
      }),
    );
    await take(listed, { validators, sightings });
  },
};
