import { parentPort } from "node:worker_threads";
import { drawPages } from "../../pdf/draw-pages.ts";

parentPort?.on("message", async ({ bytes, page }: { bytes: Uint8Array; page: number }) => {
  parentPort?.postMessage(await drawPages(bytes, [page]).catch(() => null));
});
