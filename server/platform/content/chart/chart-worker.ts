import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { parentPort, workerData } from "node:worker_threads";
import { initWasm, Resvg } from "@resvg/resvg-wasm";
import type { ChartJob } from "./chart-image.ts";
import { chartSvg } from "./chart-svg.ts";

/** Sharp on a dense screen and in print. */
const PIXELS_A_POINT = 2;

async function toPng(svg: string): Promise<Uint8Array> {
  await initWasm(await readFile(createRequire(import.meta.url).resolve("@resvg/resvg-wasm/index_bg.wasm")));
  return new Resvg(svg, { fitTo: { mode: "zoom", value: PIXELS_A_POINT } }).render().asPng();
}

const { data, format }: ChartJob = workerData;
const svg = chartSvg(data);
parentPort?.postMessage(format === "svg" ? Buffer.from(svg) : await toPng(svg));
