import { describeIssue } from "../../shared/result.ts";
import { StageFailure } from "../../shared/run/run-error.ts";
import { type Content, contentToText, imageMime, readOffThread } from "../platform/content/index.ts";
import type { Attachment } from "./models/conversation.ts";

/** A port as a model can take it in. */
export interface PortReading {
  /** Scanned pages are still inside it. */
  text: string;
  /** The text says where each belongs. */
  images: Attachment[];
  notes: string[];
}

export async function readPort(content: Content): Promise<PortReading> {
  if (!("bytes" in content)) return { text: contentToText(content) ?? "", images: [], notes: [] };
  const { name, bytes } = content;
  const mime = imageMime(bytes);
  // Models take no SVG as a picture, but read it well as text.
  if (mime && mime !== "image/svg+xml") {
    return { text: `[The attached image ${JSON.stringify(name)}]`, images: [{ name, mime, bytes }], notes: [] };
  }
  return readDocument(content);
}

async function readDocument({ name, bytes, languages }: Attachment & { languages?: string }): Promise<PortReading> {
  const read = await readOffThread({ bytes, type: { format: "markdown" }, reading: {}, languages });
  switch (read.kind) {
    case "unreadable":
      throw unreadable(name, read.issues.map(describeIssue).join(" "));
    case "table":
      return readPort({ format: "csv", table: read.found.table });
    case "content":
      return {
        ...(await readPort(read.content)),
        notes: read.notes.map((note) => `${name}: ${note}`),
      };
  }
}

function unreadable(name: string, reason: string): StageFailure {
  return new StageFailure("artifact_format_mismatch", `The model cannot read “${name}”. ${reason}`);
}
