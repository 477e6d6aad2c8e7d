import { z } from "zod";
import { ConnectFault } from "../../features/connects/calls/connect-fault.ts";
import type { ProviderApi } from "../../features/connects/calls/provider-api.ts";

/** The last page has an empty cursor, or none. */
export const cursorSchema = z.object({ next_cursor: z.string().optional() }).optional();

const pageSchema = z.object({
  channels: z.array(
    z.object({
      id: z.string(),
      name: z.string(),
      is_private: z.boolean().default(false),
      is_member: z.boolean().default(false),
    }),
  ),
  response_metadata: cursorSchema,
});

const MOST_PAGES = 20;

export const channelArgument = z.string().trim().describe("The channel's name, like #general, or its id.");

export function channelPage(api: ProviderApi, limit: number, cursor?: string): Promise<z.output<typeof pageSchema>> {
  const query = { types: "public_channel,private_channel", exclude_archived: true, limit, cursor };
  return api.ask({ to: "api", path: "/conversations.list", query }, pageSchema);
}

/** Only chat.postMessage takes a name. A page may be short, or empty, and still not be the last. */
export async function channelId(api: ProviderApi, channel: string): Promise<string> {
  if (/^[CGD][A-Z0-9]{8,}$/.test(channel)) return channel;
  const wanted = channel.replace(/^#/, "").toLowerCase();
  let cursor: string | undefined;
  for (let pages = 0; pages < MOST_PAGES; pages++) {
    const { channels, response_metadata } = await channelPage(api, 999, cursor);
    const found = channels.find(({ name }) => name === wanted);
    if (found) return found.id;
    cursor = response_metadata?.next_cursor;
    if (!cursor) break;
  }
  throw new ConnectFault(
    `No Slack channel #${wanted} was found. Check its name, or give its id. A private one must have you, or the bot, as a member.`,
  );
}
