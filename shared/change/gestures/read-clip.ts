import { readDefinition } from "../../app/read-definition.ts";
import { parseJsonText } from "../../json.ts";
import type { Clip } from "./clipboard.ts";

/** The clip that a clipboard's text holds, if any. */
export function readClip(text: string): Clip | undefined {
  try {
    const clip = readDefinition(parseJsonText(text));
    return clip.ok && clip.value.stages.length + clip.value.notes.length > 0 ? clip.value : undefined;
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}
