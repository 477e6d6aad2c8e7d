import { parentPort, workerData } from "node:worker_threads";
import { readablePage } from "./readable-page.ts";

parentPort?.postMessage(readablePage(workerData));
