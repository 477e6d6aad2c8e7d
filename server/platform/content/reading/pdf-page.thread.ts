import { readFile } from "node:fs/promises";
import { drawPages } from "../../pdf/index.ts";

/** Undefined for a file that does not open. */
export default async function drawPage(job: {
  path: string;
  page: number;
}): Promise<Awaited<ReturnType<typeof drawPages>> | undefined> {
  return drawPages(await readFile(job.path), [job.page]).catch(() => undefined);
}
