import { z } from "zod";
import { localTool, type ScanReader } from "../../agent/index.ts";
import { buildBrief } from "./builder/builder-briefs.ts";
import { DATA_RULE } from "./builder/instructions.ts";
import { skillTools } from "./skill-tools.ts";
import type { Brief, Turn } from "./turn/turn.ts";

const SYSTEM = `You are the assistant in Stagecraft, where people turn work that they repeat into Apps: a form, some stages and a result.
Answer in the user's language, briefly, in Markdown. Use your tools when they help, and invent no facts.
A tool that changes something waits for the user's approval by itself, so call it without asking first.
The user is shown each file that a tool returns, so write no link to one.
When the user asks for an App, or to save this conversation as one, call start_builder and follow what it returns.
${DATA_RULE}`;

/** Chat with the user's skills. The builder's long instructions are read only when an App is asked for. */
export async function plainBrief(turn: Turn, scans: ScanReader): Promise<Brief> {
  const { journal, pagedTexts, skills } = turn;
  let isBuilding = false;
  const builder = buildBrief(turn, () => isBuilding);
  const startBuilder = localTool(journal, {
    name: "start_builder",
    description: "Get the instructions for building an App. Call it before save_app.",
    arguments: z.object({}),
    answer: () => ({ ok: true, text: builder.system }),
    async afterwards(): Promise<void> {
      isBuilding = true;
      await journal.write(async ({ chat }) => {
        chat.kind = "build";
      });
    },
  });
  const own = [
    startBuilder,
    ...builder.tools.map((tool) => ({ ...tool, usefulAfter: "save_app" })),
    pagedTexts.tool(journal),
  ];
  const offered = skills
    .filter(({ connect, notReady }) => !connect && !notReady)
    .flatMap(({ tools }) => tools)
    .filter((tool) => !own.some(({ name }) => name === tool.name));
  return {
    ...builder,
    system: SYSTEM,
    context: [],
    tools: [...skillTools(turn, offered, scans), ...own],
  };
}
