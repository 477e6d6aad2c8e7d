import type { StageOf } from "../../../shared/app/stage.ts";
import { connectsOf, skillIdsOf } from "../../../shared/app/stage-skills.ts";
import { restoreHeader } from "../../../shared/table/records.ts";
import type { StageContext, StageOutputs } from "../../kernel/stage-context.ts";
import { itemValue } from "../../kernel/stage-scope.ts";
import type { SandboxSession } from "../../platform/sandbox/sandbox.ts";
import { ScriptCalls } from "./script-calls.ts";
import { scriptOutputs } from "./script-outputs.ts";
import { scriptPorts } from "./script-ports.ts";
import { ScriptPrints } from "./script-prints.ts";

export async function runScriptStage(
  context: StageContext<StageOf<"script">>,
  session: SandboxSession,
): Promise<StageOutputs> {
  const { stage, ports } = context;
  const looped = stage.for_each && ports[stage.for_each.over];
  const prints = new ScriptPrints((entry) => context.trace(entry));
  const hasTools = context.tools.length > 0;
  const calls = new ScriptCalls(context, hasTools ? await context.memos() : []);
  try {
    const result = await session.run(
      {
        language: stage.script_lang,
        code: stage.script_code,
        input: context.input,
        ...scriptPorts(ports),
        item: looped && itemValue(looped),
        declared: {
          input: context.definition.input_schema.map(({ id }) => id),
          artifacts: context.stage.artifact_inputs.map(({ id }) => id),
        },
        signal: context.signal,
        print: (text) => prints.add(text),
        recording: hasTools ? calls : undefined,
        call(tool, args) {
          prints.flush();
          return calls.call(tool, args);
        },
      },
      rightsOf(context),
    );
    const outputs = await scriptOutputs(result, stage.artifact_defs);
    return withHeaders(outputs, context);
  } finally {
    prints.flush();
    await calls.settled();
  }
}

function withHeaders(outputs: StageOutputs, { ports }: StageContext): StageOutputs {
  const [source] = Object.values(ports).flatMap(({ content }) => (content.format === "csv" ? [content.table] : []));
  if (!source) return outputs;
  return Object.fromEntries(
    Object.entries(outputs).map(([id, content]) => [
      id,
      content.format === "csv" ? { ...content, table: restoreHeader(content.table, source.columns) } : content,
    ]),
  );
}

/**
 * A script can leave code behind in its interpreter, which could then use the next stage's tools. Those depend on more
 * than their names: on the connects behind them, and on whether writes need approval.
 */
function rightsOf({ definition, tools, stage }: StageContext): string {
  if (tools.length === 0) return "";
  return JSON.stringify([
    tools.map((tool) => tool.name).sort(),
    skillIdsOf(definition, stage),
    connectsOf(definition, stage),
    stage.approve_writes ?? false,
    stage.idempotent ?? false,
  ]);
}
