import { readFile } from "node:fs/promises";
import type { Result } from "../../../../shared/result.ts";
import { type ExportJob, writeExport } from "./write-export.ts";

export default async function convertFile({
  path,
  ...job
}: Omit<ExportJob, "bytes"> & { path: string }): Promise<Result<Uint8Array>> {
  return writeExport({ ...job, bytes: await readFile(path) });
}
