import type { DataType } from "../../shared/app/data-type.ts";
import type { Stage } from "../../shared/app/stage.ts";
import { kindOf } from "../../shared/kinds/registry.ts";
import { StageFailure } from "../../shared/run/run-error.ts";
import type { Content } from "../platform/content/content.ts";
import { listZip, type PackedFile } from "../platform/content/many/list-zip.ts";
import { readPacked } from "../platform/content/many/read-packed.ts";
import { requireFit } from "./require-fit.ts";
import type { PortValue } from "./stage-context.ts";

export async function openPort(type: DataType, content: Content): Promise<PortValue> {
  if (!type.multiple || !("bytes" in content)) return { type, content };
  const files = await listZip(content.bytes);
  if (files.ok) return { type, content, files: files.value };
  throw new StageFailure("artifact_format_mismatch", `${content.name}: ${files.issues[0]?.message}`);
}

export async function readPortFile(file: PackedFile, { multiple: _many, ...type }: DataType): Promise<PortValue> {
  return {
    type,
    content: requireFit(await readPacked(file, type), `“${file.name}” cannot be read.`),
    fileName: file.name,
  };
}

/** Reads the files that a stage takes all at once. A review and a child App only pass theirs on. */
export async function withFilesRead(
  stage: Stage,
  ports: Record<string, PortValue>,
): Promise<Record<string, PortValue>> {
  if (!kindOf(stage).readsFiles) return ports;
  const read = { ...ports };
  for (const [id, port] of Object.entries(ports)) {
    if (!port.files || id === stage.for_each?.over) continue;
    const readFiles: PortValue[] = [];
    for (const file of port.files) readFiles.push(await readPortFile(file, port.type));
    read[id] = { ...port, readFiles };
  }
  return read;
}
