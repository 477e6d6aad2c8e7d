import { z } from "zod";
import { withoutViewableBytes } from "../../../shared/embedded-image.ts";
import { toolFileSchema } from "../../../shared/run/tool-file.ts";
import {
  type ApiCall,
  ConnectFault,
  defineTool,
  type IntegrationApi,
  inFives,
  limitArgument,
  pageArgument,
  succeeded,
} from "../../tools/index.ts";

/** The last page has an empty cursor, or none. */
const cursorSchema = z.object({ next_cursor: z.string().optional() }).optional();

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

const channelArgument = z.string().trim().describe("The channel's name, like #general, or its id.");

function channelPage(api: IntegrationApi, limit: number, cursor?: string): Promise<z.output<typeof pageSchema>> {
  const query = { types: "public_channel,private_channel", exclude_archived: true, limit, cursor };
  return api.ask({ to: "api", path: "/conversations.list", query }, pageSchema);
}

/** Only chat.postMessage takes a name. A page may be short, or empty, and still not be the last. */
async function channelId(api: IntegrationApi, channel: string): Promise<string> {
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

const MOST_NAMES = 50;

const historySchema = z.object({
  messages: z.array(
    z.object({
      ts: z.string(),
      text: z.string().default(""),
      user: z.string().optional(),
      username: z.string().optional(),
      reply_count: z.number().default(0),
      files: z.array(z.object({ name: z.string().optional() })).default([]),
    }),
  ),
  response_metadata: cursorSchema,
});

export const listChannels = defineTool({
  name: "slack_list_channels",
  description: "Lists the Slack channels that the runner can see.",
  parameters: z.strictObject({ limit: limitArgument("channels", 200, 999), page: pageArgument }),
  async call({ limit, page }, { api }: ApiCall) {
    const { channels, response_metadata } = await channelPage(api, limit, page);
    return succeeded({ channels, next_page: response_metadata?.next_cursor || null });
  },
});

export const readMessages = defineTool({
  name: "slack_read_messages",
  description: "Reads a Slack channel, newest first, or one of its threads, oldest first.",
  parameters: z.strictObject({
    channel: channelArgument,
    days_back: z.number().positive().max(36_500).optional().describe("Only messages from this many days."),
    thread: z.string().optional().describe("To read a thread: the ts of its first message."),
    limit: limitArgument("messages", 50, 200),
    page: pageArgument,
  }),
  async call({ channel, days_back, thread, limit, page }, { api }: ApiCall) {
    const now = Date.now() / 1000;
    // With `oldest` alone, Slack starts from that end.
    const period = days_back
      ? { oldest: Math.max(0, now - days_back * 86_400).toFixed(6), latest: now.toFixed(6) }
      : {};
    const { messages, response_metadata } = await api.ask(
      {
        to: "api",
        path: thread ? "/conversations.replies" : "/conversations.history",
        query: { channel: await channelId(api, channel), ts: thread, ...period, limit, cursor: page },
      },
      historySchema,
    );
    const names = await namesOf(
      api,
      messages.flatMap(({ user }) => user ?? []),
    );
    return succeeded({
      messages: messages.map(({ ts, text, user = "", username, reply_count, files }) => ({
        ts,
        date: new Date(Number(ts) * 1000).toISOString(),
        from: names.get(user) ?? username ?? user,
        text: text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&"),
        replies: reply_count,
        files: files.flatMap(({ name }) => name ?? []),
      })),
      next_page: response_metadata?.next_cursor || null,
    });
  },
});

/** A token that may not read names leaves the ids. */
async function namesOf(api: IntegrationApi, ids: string[]): Promise<Map<string, string | undefined>> {
  const schema = z.object({ user: z.object({ name: z.string(), real_name: z.string().optional() }) });
  const entries = await inFives([...new Set(ids)].slice(0, MOST_NAMES), async (id) => {
    const found = await api
      .ask({ to: "api", path: "/users.info", query: { user: id } }, schema)
      .catch((error: unknown) => {
        if (!(error instanceof ConnectFault)) throw error;
      });
    return [id, found ? found.user.real_name || found.user.name : undefined] as const;
  });
  return new Map(entries);
}

/** Slack's limit for the Markdown of one message. */
const LONGEST_MESSAGE = 12_000;
const LONGEST_NOTIFICATION = 300;

const threadArgument = z.string().optional().describe("To reply in a thread: the ts of its first message.");

export const postMessage = defineTool({
  name: "slack_post_message",
  description:
    "Posts a message, written in Markdown, to a Slack channel. It returns the channel's id and the message's ts.",
  parameters: z.strictObject({
    channel: channelArgument,
    text: z.string().describe("Markdown, up to 12,000 characters. It cannot ping people or channels."),
    thread: threadArgument,
  }),
  async call({ channel, text: written, thread }, { api }: ApiCall) {
    // A message cannot hold a picture, so its description stands in.
    const text = withoutViewableBytes(written).replace(/!\[([^[\]]*)\]\(\)/g, "$1");
    // Slack reads <!channel> and <@U…> as pings, wherever the text came from.
    const markdown = text.replace(/<(?=[!@])/g, "<\u200b");
    const { length } = [...markdown];
    if (length > LONGEST_MESSAGE) {
      throw new ConnectFault(
        `The message has ${length.toLocaleString("en-US")} characters, and Slack takes 12,000. Shorten it, or share it with slack_upload_file.`,
      );
    }
    const json = {
      channel,
      thread_ts: thread,
      blocks: [{ type: "markdown", text: markdown }],
      text: escapeSlackText([...text].slice(0, LONGEST_NOTIFICATION).join("")),
    };
    return succeeded(
      await api.ask(
        { method: "POST", to: "api", path: "/chat.postMessage", json },
        z.object({ channel: z.string(), ts: z.string() }),
      ),
    );
  },
});

export const uploadFile = defineTool({
  name: "slack_upload_file",
  description: "Shares a file or an image in a Slack channel, with a comment if you like.",
  parameters: z.strictObject({
    channel: channelArgument,
    file: toolFileSchema.describe("The file or image."),
    title: z.string().optional().describe("Shown above it. The file's name when left out."),
    comment: z.string().max(4000).optional().describe("Plain text that goes with it."),
    thread: threadArgument,
  }),
  async call({ channel, file, title, comment, thread }, { api }: ApiCall) {
    const body = Buffer.from(file.base64, "base64");
    if (body.length === 0) throw new ConnectFault(`${file.name} is empty, and Slack takes no empty file.`);
    const channel_id = await channelId(api, channel);
    const { upload_url, file_id } = await api.ask(
      {
        method: "POST",
        to: "api",
        path: "/files.getUploadURLExternal",
        form: { filename: file.name, length: body.length },
        prepares: true,
      },
      z.object({ upload_url: z.url(), file_id: z.string() }),
    );
    await api.ask(
      { method: "POST", to: new URL(upload_url), bytes: { type: "application/octet-stream", body }, prepares: true },
      z.unknown(),
    );
    // Nobody sees the file before this call.
    const form = {
      files: JSON.stringify([{ id: file_id, title: title ?? file.name }]),
      channel_id,
      thread_ts: thread,
      initial_comment: comment && escapeSlackText(comment),
    };
    await api.ask(
      { method: "POST", to: "api", path: "/files.completeUploadExternal", form },
      z.object({ ok: z.literal(true) }),
    );
    return succeeded({ file_id, channel: channel_id });
  },
});

export function escapeSlackText(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
