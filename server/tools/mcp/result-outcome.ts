import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/sdk/types.js";
import mime from "mime";
import { jsonValue } from "../../../shared/json.ts";
import type { ToolFile } from "../../../shared/run/tool-file.ts";
import type { ToolOutcome } from "../../kernel/tool.ts";
import { cleanFileName, cleanMime } from "../../platform/content/file-label.ts";

/** `{ body, files }`. The body is the structured result if there is one, and otherwise all of the text. */
export function resultOutcome({ content, structuredContent, isError }: CallToolResult): ToolOutcome {
  const parts = content.map(partOf);
  const text = parts.filter((part) => typeof part === "string").join("\n");
  // Servers report any exception this way, a timeout behind them included.
  const message = text || "The tool reported an error, and gave no reason.";
  if (isError) return { status: "failed", message, mayHaveHappened: true };
  const files = parts.filter((part) => typeof part !== "string");
  const body = structuredContent ? jsonValue.parse(structuredContent) : text;
  return { status: "ok", value: files.length > 0 ? { body, files } : { body } };
}

function partOf(block: ContentBlock): string | ToolFile {
  switch (block.type) {
    case "text":
      return block.text;
    case "image":
    case "audio": {
      const type = cleanMime(block.mimeType);
      return { name: `${block.type}.${mime.getExtension(type) ?? "bin"}`, mime: type, base64: block.data };
    }
    case "resource_link":
      return `[${block.name}](${block.uri})`;
    case "resource": {
      const { resource } = block;
      if ("text" in resource) return resource.text;
      return { name: cleanFileName(resource.uri), mime: cleanMime(resource.mimeType), base64: resource.blob };
    }
  }
}
