import { STAGE_DEFAULTS } from "../../../../shared/app/stage.ts";
import { lazyModel, type Models, READ_TOOL, runAgent, ScanReader, traceOnce } from "../../../agent/index.ts";
import { artifactBrief } from "../artifact-brief.ts";
import { buildBrief, editBrief } from "../builder/builder-briefs.ts";
import { Guide } from "../builder/guided/guided-builder.ts";
import { plainBrief } from "../plain-brief.ts";
import { loadHistory } from "./history.ts";
import type { Brief, Turn } from "./turn.ts";

export const MOST_REPLIES = 25;

const CUT = "This chat is long, so the model no longer sees how it began.";

export async function runTurn(turn: Turn, models: Models): Promise<void> {
  const { db, chat, journal } = turn;
  const { earlier, request, isCut } = await loadHistory(db, chat);
  const model = lazyModel(models, {}, journal.signal);
  const guide = new Guide(turn, model, { earlier, request });
  if (await guide.answers()) return;
  if (isCut) await traceOnce(journal, "history", [{ kind: "notice", level: "info", text: CUT }]);
  // A reply in the trace would be a message of the chat.
  const scans = new ScanReader(journal, { model, timeoutMs: STAGE_DEFAULTS.timeout_ms, tracesPages: false });
  const { context, ...brief } = await briefOf(turn, scans);
  await runAgent(
    {
      ...brief,
      model,
      tools: guide.watching(brief.tools),
      messages: [...earlier, { role: "user", text: [...context, request].join("\n\n") }],
      earlier: earlier.length,
      pagedTexts: brief.tools.some(({ name }) => name === READ_TOOL) ? turn.pagedTexts : undefined,
      wantsTools: true,
      inputs: [
        { name: "the instructions", length: brief.system.length },
        { name: "what the chat is about", length: context.join("").length },
        { name: "your message", length: request.length },
      ],
      maxReplies: MOST_REPLIES,
      answerIn: (text) => text,
    },
    journal,
  );
}

function briefOf(turn: Turn, scans: ScanReader): Brief | Promise<Brief> {
  const { kind, app_id, artifact_id } = turn.chat;
  if (artifact_id) return artifactBrief(turn, artifact_id);
  if (app_id) return editBrief(turn, app_id);
  return kind === "build" ? buildBrief(turn) : plainBrief(turn, scans);
}
