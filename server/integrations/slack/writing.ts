import { z } from "zod";
import { withoutViewableBytes } from "../../../shared/embedded-image.ts";
import { toolFileSchema } from "../../../shared/run/tool-file.ts";
import { type ApiCall, ConnectFault, defineTool, succeeded } from "../../tools/index.ts";
import { channelArgument, channelId } from "./reading.ts";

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
      text: escapeText([...text].slice(0, LONGEST_NOTIFICATION).join("")),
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
      initial_comment: comment && escapeText(comment),
    };
    await api.ask(
      { method: "POST", to: "api", path: "/files.completeUploadExternal", form },
      z.object({ ok: z.literal(true) }),
    );
    return succeeded({ file_id, channel: channel_id });
  },
});

function escapeText(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
