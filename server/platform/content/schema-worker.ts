import { parentPort } from "node:worker_threads";
import { parseJsonText } from "../../../shared/json.ts";
import type { SchemaJob, Verdict } from "./check-json.ts";
import { compileSchema } from "./json-schema.ts";
import { reasonOf } from "./reason-of.ts";
import { withinTime } from "./within-time.ts";

parentPort?.on("message", (job: SchemaJob) => parentPort?.postMessage(withinTime(job.limitMs, () => judge(job))));

function judge({ schema, json }: SchemaJob): Verdict {
  try {
    const validator = compileSchema(Object(parseJsonText(schema)));
    return { issues: json === undefined ? [] : validator(parseJsonText(new TextDecoder().decode(json))) };
  } catch (error) {
    return { fault: reasonOf(error) };
  }
}
