import { imageSize } from "image-size";
import type { PhrasingContent } from "mdast";
import { isEmbeddedImage } from "../../../../shared/embedded-image.ts";
import { isLineBreak } from "../../../../shared/markdown.ts";
import type { Picture, Span } from "./blocks.ts";

export type Phrase = Span | Picture;

/** The addresses that `[text][label]` stands for, by label. */
export type Definitions = ReadonlyMap<string, string>;

type Style = Omit<Span, "text">;

export function readPhrases(nodes: PhrasingContent[], definitions: Definitions, style: Style = {}): Phrase[] {
  return nodes.flatMap((node): Phrase[] => {
    switch (node.type) {
      case "text":
        return [{ ...style, text: node.value }];
      case "html":
        return [{ ...style, text: isLineBreak(node.value) ? "\n" : node.value }];
      case "break":
        return [{ text: "\n" }];
      case "inlineCode":
        return [{ ...style, text: node.value, code: true }];
      case "footnoteReference":
        return [{ text: `[${node.label}]` }];
      case "strong":
        return readPhrases(node.children, definitions, { ...style, bold: true });
      case "emphasis":
        return readPhrases(node.children, definitions, { ...style, italics: true });
      case "delete":
        return readPhrases(node.children, definitions, { ...style, strike: true });
      case "link":
      case "linkReference": {
        const address = "url" in node ? node.url : definitions.get(node.identifier);
        return readPhrases(node.children, definitions, { ...style, link: safeLink(address) });
      }
      case "image":
      case "imageReference": {
        const address = ("url" in node ? node.url : definitions.get(node.identifier)) ?? "";
        const alt = node.alt || "image";
        return [readPicture(address, alt) ?? { link: safeLink(address), ...style, text: `[${alt}]` }];
      }
      default:
        return [];
    }
  });
}

/** A reader would follow `file:` and `javascript:` addresses too. */
function safeLink(address = ""): string | undefined {
  return /^(?:https?|mailto):/i.test(address) && URL.canParse(address) ? new URL(address).href : undefined;
}

/** Nothing is ever fetched: a picture from elsewhere becomes a link to it. */
function readPicture(address: string, alt: string): Picture | undefined {
  if (!isEmbeddedImage(address)) return undefined;
  const bytes = Buffer.from(address.slice(address.indexOf(",") + 1), "base64");
  try {
    const { type, width, height } = imageSize(bytes);
    return (type === "png" || type === "jpg") && width * height > 0 ? { type, bytes, alt, width, height } : undefined;
  } catch {
    return undefined;
  }
}
