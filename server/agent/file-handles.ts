import { createHash } from "node:crypto";
import { isRecord, type Json, type JsonObject, sameJson } from "../../shared/json.ts";
import { isFileParameter, type ToolFile, withoutBytes } from "../../shared/run/tool-file.ts";

/**
 * Stands between a model and files: it reads and writes a short handle where tools have the bytes. A handle depends
 * only on its file, so replaying the journal brings back the same ones.
 */
export class FileHandles {
  readonly #files = new Map<string, () => ToolFile>();

  /** Makes `file:NAME` a handle. */
  offer(name: string, read: () => ToolFile): void {
    this.#files.set(`file:${name}`, read);
  }

  /** A tool's result as the model reads it. */
  hide(result: Json): Json {
    return withoutBytes(result, (file) => ({ handle: this.handleFor(file) }));
  }

  handleFor({ name, mime, base64 }: ToolFile): string {
    const id = createHash("sha256")
      .update(JSON.stringify([name, mime]))
      .update(base64)
      .digest("hex")
      .slice(0, 8);
    this.offer(id, () => ({ name, mime, base64 }));
    return `file:${id}`;
  }

  /** The file that `value` stands for: its handle, or the whole object that `hide` showed. */
  find(value: unknown): ToolFile | undefined {
    const handle = isRecord(value) ? value.handle : value;
    return typeof handle === "string" ? this.#files.get(handle.trim())?.() : undefined;
  }

  /** A model's arguments as the tool takes them. */
  reveal(args: Json): Json {
    const file = this.find(args);
    if (file) return file;
    if (Array.isArray(args)) return args.map((element) => this.reveal(element));
    if (!isRecord(args)) return args;
    return Object.fromEntries(Object.entries(args).map(([key, value]) => [key, this.reveal(value)]));
  }
}

/** A tool's parameters as the model is offered them, with a handle for each file. */
export function askingForHandles(schema: JsonObject): JsonObject {
  const { description = "" } = schema;
  if (isFileParameter(schema)) {
    const hint = "Give its handle, which starts with file:.";
    return { type: "string", description: `${description} ${hint}`.trim() };
  }
  return Object.fromEntries(Object.entries(schema).map(([key, value]) => [key, inner(value)]));
}

export function takesFiles(parameters: JsonObject): boolean {
  return !sameJson(askingForHandles(parameters), parameters);
}

export function needsFile({ properties, required }: JsonObject): boolean {
  if (!isRecord(properties) || !Array.isArray(required)) return false;
  return required.some((key) => takesFiles({ value: properties[String(key)] ?? null }));
}

function inner(value: Json): Json {
  if (Array.isArray(value)) return value.map(inner);
  return isRecord(value) ? askingForHandles(value) : value;
}
