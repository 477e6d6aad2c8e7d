import { z } from "zod";
import type { ArtifactDef } from "../../../shared/app/stage.ts";
import { stringifyJson } from "../../../shared/json.ts";
import { describeIssue } from "../../../shared/result.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import { type Conclusion, localTool, markAsData, type ToolAnswer, unfence } from "../../agent/index.ts";
import type { ArtifactRow } from "../../kernel/index.ts";
import { contentFromText, contentToText, loadContent } from "../../platform/content/index.ts";
import { requireRevisable } from "../runs/index.ts";
import { DATA_RULE } from "./builder/instructions.ts";
import { holdLooseEdits, postRevision, REPLACE_TEXT, releaseLooseEdits } from "./turn/loose-edits.ts";
import type { Brief, Turn } from "./turn/turn.ts";

const LONGEST_WHOLE = 60_000;
const MOST_REPAIRS = 3;
const ONLY_A_BLOCK = /^\s*(`{3,})[\w+#.-]*\n[\s\S]*\n\1\s*$/;

const SYSTEM = `You edit one artifact, a result of a run in Stagecraft. Change what the user asks for, keep everything else, and invent no values.
For a small change call replace_text. For a large one call write_artifact with the whole new content. If you have no tools, reply with only the whole new content in one code block.
The result is saved as a new revision, and the original stays. Afterwards say in a sentence what you changed. If the user only asks a question, just answer it.
${DATA_RULE}`;

const answerSchema = z.object({ ok: z.boolean(), text: z.string() });

/** Each turn goes on from the last revision that the chat made. */
export async function artifactBrief(turn: Turn, artifactId: string): Promise<Brief> {
  const { db, actor, journal, pagedTexts } = turn;
  const { artifact, def } = await requireRevisable(db, actor, await latestOf(turn, artifactId));
  const first = contentToText(await loadContent(db, artifact)) ?? "";
  let [saved, text] = [first, first];
  let working: Promise<unknown> = Promise.resolve();
  let repairs = 0;
  const shown = pagedTexts.show(def.id, text, LONGEST_WHOLE);
  const isExcerpt = shown !== text;

  /** The calls of one reply start together, but each builds on the one before it. */
  function inOrder(work: () => Promise<ToolAnswer>): Promise<ToolAnswer> {
    const done = working.then(work);
    working = done;
    return done;
  }

  /** Makes `next` the text in hand, in a way that outlasts this worker. */
  async function hold(next: string, step: string): Promise<void> {
    const { id, run_id, stage_id, revision_of } = artifact;
    const edits = { of: "artifact", from: { id, run_id, stage_id, revision_of }, def, text: next } as const;
    await journal.commit(`${step}-held`, z.boolean(), async (change) => {
      await (next === saved ? releaseLooseEdits(change) : holdLooseEdits(change, edits));
      return true;
    });
    text = next;
  }

  async function save(next: string, step: string): Promise<ToolAnswer> {
    if (next === saved) {
      if (text !== saved) await hold(saved, step);
      return { ok: true, text: "That is what the artifact already holds." };
    }
    const answer = await revise(turn, { artifact, def, text: next }, step);
    if (answer.ok) [text, saved] = [next, next];
    else if (++repairs > MOST_REPAIRS) throw new StageFailure("artifact_format_mismatch", answer.text);
    return answer;
  }

  const replaceText = localTool(journal, {
    name: REPLACE_TEXT,
    description: "Replace an exact piece of the artifact. It is saved when you finish your reply.",
    arguments: z.object({ old: z.string().min(1), new: z.string(), all: z.boolean().optional() }),
    answer: ({ old, new: replacement, all }, step) =>
      inOrder(async () => {
        const pieces = text.split(old);
        const found = pieces.length - 1;
        if (found === 0) return { ok: false, text: "The artifact does not hold that text. Copy it exactly." };
        if (found > 1 && !all)
          return { ok: false, text: `That text occurs ${found} times. Give more of it, or set all.` };
        await hold(pieces.join(replacement), step);
        return { ok: true, text: `Replaced ${found}.` };
      }),
  });
  const writeArtifact = localTool(journal, {
    name: "write_artifact",
    description: "Save the whole new content as a revision.",
    arguments: z.object({ content: z.preprocess(asText, z.string()) }),
    answer: ({ content }, step) => inOrder(() => save(unfence(content, def.format), step)),
  });

  const { format, columns, schema } = def;
  return {
    system: SYSTEM,
    context: [
      `The artifact must keep this type: ${stringifyJson({ format, columns, schema })}`,
      markAsData(`id="${def.id}"`, shown),
    ],
    // A model that has seen only the start would write the rest away.
    tools: [replaceText, isExcerpt ? pagedTexts.tool(journal) : writeArtifact],
    needsTools: isExcerpt,
    async conclude(reply, step): Promise<Conclusion<null>> {
      // After edits by tools, a block only quotes them, and must not take their place.
      const isContent = !isExcerpt && text === first && ONLY_A_BLOCK.test(reply);
      const answer = await save(isContent ? unfence(reply, "code") : text, step);
      return answer.ok ? { done: true, value: null } : { done: false, feedback: { role: "user", text: answer.text } };
    },
  };
}

function asText(content: unknown): unknown {
  return typeof content === "object" && content !== null ? stringifyJson(content) : content;
}

async function latestOf({ db, chat }: Turn, artifactId: string): Promise<string> {
  const last = await db
    .selectFrom("chat_messages")
    .select("body")
    .where((eb) => eb.and({ chat_id: chat.id, role: "revision" }))
    .where("turn", "<", chat.turn)
    .orderBy("seq", "desc")
    .executeTakeFirst();
  return last?.body.role === "revision" ? last.body.artifact.id : artifactId;
}

async function revise(
  { journal }: Turn,
  { artifact, def, text }: { artifact: ArtifactRow; def: ArtifactDef; text: string },
  step: string,
): Promise<ToolAnswer> {
  const content = await contentFromText(text, def);
  if (!content.ok) {
    const reasons = content.issues.map(describeIssue).join(" ");
    return { ok: false, text: `The edit does not fit the artifact's type, so it was not saved. ${reasons}` };
  }
  return journal.commit(step, answerSchema, async (change) => {
    const number = await postRevision(change, artifact, def, content.value);
    await releaseLooseEdits(change);
    return { ok: true, text: `Saved as revision ${number}.` };
  });
}
