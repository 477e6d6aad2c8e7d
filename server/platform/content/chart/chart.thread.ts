import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { initWasm, Resvg } from "@resvg/resvg-wasm";
import type { ChartJob } from "./chart-image.ts";
import { chartSvg } from "./chart-svg.ts";

/** Sharp on a dense screen and in print. */
const PIXELS_A_POINT = 2;

let rasterizer: Promise<void> | undefined;

export default async function drawChart({ data, format }: ChartJob): Promise<Uint8Array> {
  const svg = chartSvg(data);
  if (format === "svg") return Buffer.from(svg);
  rasterizer ??= initWasm(readFile(createRequire(import.meta.url).resolve("@resvg/resvg-wasm/index_bg.wasm")));
  await rasterizer;
  return new Resvg(svg, { fitTo: { mode: "zoom", value: PIXELS_A_POINT } }).render().asPng();
}
