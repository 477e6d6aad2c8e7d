import type { ToolFile } from "../../shared/run/tool-file.ts";
import { encodeContent } from "../platform/content/encode-content.ts";
import { toToolFile } from "../platform/content/file-of-tool.ts";
import type { PortValue } from "./stage-context.ts";

export function portFile(id: string, { content }: PortValue): ToolFile {
  return toToolFile(encodeContent(content, id));
}
