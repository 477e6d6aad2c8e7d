import { z } from "zod";
import { collectRun } from "./collect-run.ts";
import { PAGE_BYTES, showArtifact } from "./show-artifact.ts";
import { defineTool, type McpTool } from "./tool.ts";

const byRun = z.object({ run_id: z.string() });

// No tool answers a gate: it is there so that a person decides.
export const RUN_TOOLS: McpTool[] = [
  defineTool({
    name: "get_run",
    description: "Waits for a run that was still going or waiting for a person, and returns its state and results.",
    scope: "read",
    readOnly: true,
    input: byRun.extend({ wait: z.number().min(0).max(3600).optional().describe("Seconds. 0 answers at once") }),
    run: async (call, { run_id, wait = call.waitSeconds }) =>
      collectRun({ ...call, waitSeconds: wait }, await call.api.runs.get({ id: run_id })),
  }),
  defineTool({
    name: "read_artifact",
    description: "Reads any artifact of a run, a page at a time.",
    scope: "read",
    readOnly: true,
    input: z.object({ artifact_id: z.string(), offset: z.int32().min(0).default(0).describe("In bytes") }),
    run: async (call, { artifact_id, offset }) => ({
      content: await showArtifact(call, artifact_id, offset, PAGE_BYTES),
    }),
  }),
  defineTool({
    name: "cancel_run",
    description: "Cancels a run. What it has already sent is not undone.",
    scope: "run",
    readOnly: false,
    input: byRun,
    run: async (call, { run_id }) => collectRun(call, await call.api.runs.cancel({ id: run_id })),
  }),
];
