import { STAGE_DEFAULTS } from "../../../shared/app/stage.ts";
import {
  type Agent,
  FileHandles,
  lazyModel,
  type Model,
  type Models,
  PagedTexts,
  READ_TOOL,
  runAgent,
  ScanReader,
  TooMuchAtOnce,
  traceOnce,
} from "../../agent/index.ts";
import { portFile, type StageOutputs } from "../../kernel/index.ts";
import { type AgentContext, Batch, joinParts, oneRow, type Rows, rowCountOf, sliceBatch } from "./batch.ts";
import { Delivery } from "./delivery.ts";
import { withLastRound } from "./last-round.ts";
import { picturesOnOffer, type Readers, withPictureHandles, writePrompt } from "./prompt.ts";
import { earlierTurns, stageTools } from "./tools.ts";

const SPLIT = {
  halves: "The batch is too long for the model to do at once, so it is done in two halves.",
  rows: "This model does best with one row at a time, so the batch is done row by row.",
};
/** A model that cannot take the longest whole port must not be shown the start of a longer one instead. */
const LEAST_CONTEXT_FOR_EXCERPTS = 16_000;
const ASKS_OR_GIVES_UP = /\bask|\bgive.up/i;

/** What the conversations of one attempt share. There is more than one only when a batch has been split. */
interface Attempt extends Pick<Agent<unknown>, "model" | "fallback"> {
  readers: Readers;
  files: FileHandles;
  /** What the user has been asked so far, so that no part asks again. */
  answered: string[];
}

/** Some of a batch. */
interface Part {
  firstRow: number;
  rows: Rows | undefined;
  stepPrefix: string;
}

export async function runAgentStage(given: AgentContext, models: Models): Promise<StageOutputs> {
  const lastRound = await given.lastRound();
  const context = lastRound ? withLastRound(given, lastRound) : given;
  const { stage, untimed } = context;
  const { model, fallback } = modelsOf(context, models);
  const timeoutMs = stage.timeout_ms ?? STAGE_DEFAULTS.timeout_ms;
  const scans = new ScanReader(context, { model, fallback, timeoutMs, tracesPages: true, untimed });
  const readers = { pagedTexts: new PagedTexts(), scans };
  return converse(context, { model, fallback, readers, files: new FileHandles(), answered: [] });
}

/** Once the second model has taken over, later conversations do not wait for the first. */
function modelsOf({ stage, signal }: AgentContext, models: Models): Pick<Attempt, "model" | "fallback"> {
  let model = lazyModel(models, stage, signal);
  if (!stage.fallback) return { model };
  const second = lazyModel(models, stage.fallback, signal);
  return {
    model: () => model(),
    fallback(): Promise<Model> {
      model = second;
      return second();
    },
  };
}

async function converse(given: AgentContext, attempt: Attempt, part?: Part): Promise<StageOutputs> {
  const { model, fallback, readers, files, answered } = attempt;
  const { firstRow = 0, stepPrefix = "" } = part ?? {};
  const batch = part?.rows ?? Batch.of(given, firstRow);
  const rowCount = rowCountOf(given);
  const context = batch?.context ?? given;
  const { stage } = context;
  for (const [id, port] of Object.entries(context.ports)) files.offer(id, () => portFile(id, port));
  const delivery = new Delivery(context, files, batch);
  const prompt = await writePrompt(withPictureHandles(context, files), readers, delivery.byReply, batch);
  const warnings = prompt.warnings.map((text) => ({ kind: "notice", level: "warning", text }) as const);
  if (!part) await traceOnce(context, "goal", [{ kind: "goal", text: prompt.goal }, ...warnings]);
  const calls = part ? [] : await earlierTurns(context, readers.pagedTexts, files);
  const tools = stageTools(context, readers, files, delivery, answered);
  const text = [prompt.text, ...picturesOnOffer(context), ...answered].join("\n\n");

  try {
    return await runAgent(
      {
        ...{ model, fallback, tools, stepPrefix },
        system: prompt.system,
        answerForm: prompt.answerForm,
        messages: [{ role: "user", text, images: prompt.images }, ...calls],
        inputs: prompt.inputs,
        pagedTexts: tools.some(({ name }) => name === READ_TOOL) ? readers.pagedTexts : undefined,
        divisible: rowCount > 1,
        needsTools:
          context.tools.length > 0 || prompt.excerpted || (stage.artifact_defs.length > 0 && !delivery.byReply),
        wantsTools: ASKS_OR_GIVES_UP.test(`${stage.goal} ${stage.system_prompt}`),
        expectsCalls: context.tools.length > 0,
        leastContext: prompt.excerpted ? LEAST_CONTEXT_FOR_EXCERPTS : undefined,
        temperature: stage.temperature,
        maxOutputTokens: stage.max_output_tokens,
        maxReplies: stage.max_steps ?? STAGE_DEFAULTS.max_steps,
        answerIn: (text) => delivery.answerIn(text),
        conclude: (answer, step) => delivery.conclude(answer, step),
      },
      context,
    );
  } catch (error) {
    if (!(error instanceof TooMuchAtOnce)) throw error;
    const { division } = error;
    await traceOnce(context, `${stepPrefix}split`, [{ kind: "notice", level: "info", text: SPLIT[division] }]);
    const size = division === "rows" ? 1 : Math.ceil(rowCount / 2);
    const results: StageOutputs[] = [];
    for (let from = 0; from < rowCount; from += size) {
      const slice = sliceBatch(given, from, from + size, results[0]);
      const rows = division === "rows" ? oneRow(slice) : undefined;
      const next = { firstRow: firstRow + from, rows, stepPrefix: `${stepPrefix}from-${from}-` };
      results.push(await converse(slice, attempt, next));
    }
    return joinParts(results);
  }
}
