import { parseJsonText } from "../../../shared/json.ts";
import { reasonOf } from "../../../shared/result.ts";
import type { SchemaJob, Verdict } from "./check-json.ts";
import { compileSchema, withinTime } from "./json-schema.ts";

export default function checkWithinTime(job: SchemaJob): Verdict | undefined {
  return withinTime(job.limitMs, () => judge(job));
}

function judge({ schema, json }: SchemaJob): Verdict {
  try {
    const validator = compileSchema(Object(parseJsonText(schema)));
    return { issues: json === undefined ? [] : validator(parseJsonText(new TextDecoder().decode(json))) };
  } catch (error) {
    return { fault: reasonOf(error) };
  }
}
