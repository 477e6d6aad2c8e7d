import { parentPort, workerData } from "node:worker_threads";
import type { ArtifactDef } from "../../../shared/app/stage-base.ts";
import { parseJsonText } from "../../../shared/json.ts";
import { ok } from "../../../shared/result.ts";
import { contentFromText } from "./content-from-text.ts";
import { encodeContent } from "./encode-content.ts";
import type { TextJob } from "./store-text.ts";

const job: TextJob = workerData;
const def: ArtifactDef = Object(parseJsonText(job.def));
const read = await contentFromText(Buffer.from(job.text).toString("utf16le"), def);
parentPort?.postMessage(read.ok ? ok({ format: read.value.format, ...encodeContent(read.value, def.id) }) : read);
