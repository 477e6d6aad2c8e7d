import { mapEmbeddedImages } from "../../../shared/embedded-image.ts";
import type { FileHandles } from "../../agent/index.ts";
import type { PortValue, StageContext } from "../../kernel/stage-context.ts";
import { besideScannedPages, canEmbed } from "../../platform/content/index.ts";

/** The context that the prompt is written from: a picture in a Markdown port is a handle, which a model can repeat. */
export function withPictureHandles<Context extends StageContext>(context: Context, files: FileHandles): Context {
  const texts = new Map<string, string>();
  const ports = Object.entries(context.ports).map(([id, port]): [string, PortValue] => {
    if (port.content.format !== "markdown") return [id, port];
    const text = besideScannedPages(port.content.text, (part) =>
      mapEmbeddedImages(part, (mime, base64) => files.handleFor({ name: "picture", mime, base64 })),
    );
    if (text !== port.content.text) texts.set(id, text);
    return [id, { ...port, content: { format: "markdown", text } }];
  });
  const scope = { ...context.scope, textOf: (name: string) => texts.get(name) ?? context.scope.textOf?.(name) };
  return { ...context, ports: Object.fromEntries(ports), scope };
}

/** Lines for the prompt of a stage that writes Markdown. */
export function picturesOnOffer({ stage, ports }: StageContext): string[] {
  if (!stage.artifact_defs.some(({ format }) => format === "markdown")) return [];
  return Object.entries(ports).flatMap(([id, { content }]) =>
    content.format === "image" && canEmbed(content)
      ? `To show the picture "${id}" in Markdown, write ![what it shows](file:${id}).`
      : [],
  );
}
