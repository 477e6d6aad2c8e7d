import { parentPort, workerData } from "node:worker_threads";
import { writeExport } from "./write-export.ts";

parentPort?.postMessage(await writeExport(workerData));
