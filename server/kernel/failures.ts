import { preview } from "../../shared/run/preview.ts";
import type { RunError, StageFailure } from "../../shared/run/run-error.ts";
import { storableText } from "../platform/db/index.ts";

export function toRunError({ code, message, stopsRun }: StageFailure, stageId: string): RunError {
  return { code, message: storableText(preview(message)), stage_id: stageId, stops_run: stopsRun };
}
