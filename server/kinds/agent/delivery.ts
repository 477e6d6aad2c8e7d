import { z } from "zod";
import type { ArtifactDef } from "../../../shared/app/stage.ts";
import { memoize } from "../../../shared/memoize.ts";
import { describeIssue, ok, type Result, refused } from "../../../shared/result.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import {
  type AgentTool,
  type Conclusion,
  type FileHandles,
  localTool,
  type ToolAnswer,
  traceOnce,
  type UserMessage,
  unfence,
} from "../../agent/index.ts";
import type { StageContext, StageOutputs } from "../../kernel/index.ts";
import {
  type Content,
  contentFromText,
  contentFromToolFile,
  contentFromValue,
  embedPictures,
} from "../../platform/content/index.ts";
import type { Rows } from "./batch.ts";
import { describeShape, lastRepair, rowsIn } from "./instructions.ts";

const REPAIR_LIMIT = 2;

/** Text is asked for, but a model that sends the JSON or the rows themselves is understood. */
const contentSchema = z.unknown().nonoptional().meta({ type: "string" });
const writeSchema = memoize((defs: readonly { id: string }[]) =>
  z.object({ id: z.enum(defs.map(({ id }) => id)), content: contentSchema }),
);

/** Collects a stage's artifacts from the model, and sends back those that break their declaration. */
export class Delivery {
  /** The artifact that the final reply stands for, if there is one. */
  readonly byReply: ArtifactDef | undefined;
  readonly #context: StageContext;
  readonly #files: FileHandles;
  readonly #batch: Rows | undefined;
  readonly #delivered = new Map<string, Content>();
  readonly #repairs = new Map<string, number>();

  constructor(context: StageContext, files: FileHandles, batch?: Rows) {
    const [only, ...others] = context.stage.artifact_defs;
    this.byReply = others.length === 0 && only?.format !== "image" && only?.format !== "file" ? only : undefined;
    this.#context = context;
    this.#files = files;
    this.#batch = batch;
  }

  answerIn(reply: string): string {
    return this.byReply ? unfence(reply, this.byReply.format) : reply;
  }

  tool(): AgentTool {
    const tool = localTool(this.#context, {
      name: "write_artifact",
      description: `Deliver the whole content of one artifact.${this.#context.tools.length > 0 ? " To deliver a file that a tool returned, give its handle as the content." : ""}`,
      arguments: writeSchema(this.#context.stage.artifact_defs),
      answer: (args, step) => this.#write(args.id, args.content, step),
    });
    return { ...tool, isSpare: this.byReply !== undefined };
  }

  async conclude(answer: string, step: string): Promise<Conclusion<StageOutputs>> {
    const missing = this.#context.stage.artifact_defs.filter(({ id }) => !this.#delivered.has(id));
    const feedback = await (this.byReply && missing.length > 0
      ? this.#takeReply(answer, this.byReply, step)
      : this.#askFor(missing, step));
    return feedback ? { done: false, feedback } : { done: true, value: Object.fromEntries(this.#delivered) };
  }

  async #takeReply(answer: string, def: ArtifactDef, step: string): Promise<UserMessage | undefined> {
    const reasons = await this.#accept(
      def,
      (await this.#fileAs(def, answer)) ?? (await readReply(answer, def, this.#batch)),
      step,
    );
    if (!reasons) return undefined;
    const last = this.#repairs.get(def.id) === REPAIR_LIMIT ? lastRepair(def) : undefined;
    const text = `${reasons}\nReply again with only ${last?.shape ?? describeShape(def)}`;
    return { role: "user", text, replySchema: last?.schema };
  }

  async #askFor(missing: ArtifactDef[], step: string): Promise<UserMessage | undefined> {
    if (missing.length === 0) return undefined;
    const reasons: (string | undefined)[] = [];
    for (const def of missing) reasons.push(await this.#accept(def, refusal("It was not delivered."), step));
    return { role: "user", text: [...reasons, "Use write_artifact."].join("\n") };
  }

  async #write(id: string, value: unknown, step: string): Promise<ToolAnswer> {
    const def = this.#context.stage.artifact_defs.find((candidate) => candidate.id === id);
    if (!def) return { ok: false, text: `There is no artifact called "${id}".` };
    const content =
      (await this.#fileAs(def, value)) ??
      (await (typeof value === "string"
        ? contentFromText(unfence(value, def.format), def)
        : contentFromValue(value, def)));
    const reasons = await this.#accept(def, content, step);
    return reasons
      ? { ok: false, text: `${reasons}\nWrite it again, corrected.` }
      : { ok: true, text: `Delivered "${id}".` };
  }

  /** Undefined when `value` is not meant as a handle. */
  async #fileAs(def: ArtifactDef, value: unknown): Promise<Result<Content> | undefined> {
    const file = this.#files.find(value);
    if (file) return contentFromToolFile(file, def);
    const isHandle = typeof value === "string" && /^file:\w+$/.test(value.trim());
    return isHandle ? refusal(`There is no file with the handle ${value}.`) : undefined;
  }

  async #matchRows(id: string, read: Content, step: string): Promise<Result<Content>> {
    const { content, mended } = this.#batch?.match(id, read) ?? { content: ok(read), mended: [] };
    const notices = mended.map((text) => ({ kind: "notice", level: "info", text }) as const);
    if (notices.length > 0) await traceOnce(this.#context, `${step}-mended-${id}`, notices);
    return content;
  }

  /** Keeps valid content, and otherwise gives the reasons to tell the model. */
  async #accept({ id }: ArtifactDef, given: Result<Content>, step: string): Promise<string | undefined> {
    const read =
      given.ok && given.value.format === "markdown"
        ? embedPictures(given.value.text, (handle) => this.#files.find(handle))
        : given;
    const content = read.ok ? await this.#matchRows(id, read.value, step) : read;
    if (content.ok) {
      this.#delivered.set(id, content.value);
      return undefined;
    }
    // The model meant to replace any earlier version, so that one is not its answer either.
    this.#delivered.delete(id);
    const attempt = (this.#repairs.get(id) ?? 0) + 1;
    this.#repairs.set(id, attempt);
    const reasons = content.issues.map(describeIssue);
    if (attempt > REPAIR_LIMIT) {
      const advice = "Say more in the goal about what it should hold, loosen its declaration, or use a stronger model.";
      const message = `The model could not produce a valid “${id}” in ${attempt} tries. ${reasons.join(" ")}\n${advice}`;
      throw new StageFailure("artifact_format_mismatch", message);
    }
    await traceOnce(this.#context, `${step}-repair-${id}`, [
      { kind: "repair", artifact: id, attempt, limit: REPAIR_LIMIT, reasons },
    ]);
    return [`"${id}" was not accepted:`, ...reasons].join("\n- ");
  }
}

async function readReply(answer: string, def: ArtifactDef, batch?: Rows): Promise<Result<Content>> {
  if (!answer.trim()) return refusal("The reply was empty.");
  const rows = def.format === "csv" ? rowsIn(answer, batch?.isOneRow) : undefined;
  return rows ? contentFromValue(rows, def) : contentFromText(answer, def);
}

function refusal(message: string): Result<never> {
  return refused({ path: "", message });
}
