import { z } from "zod";
import type { ScriptLanguage } from "../../../shared/app/stage.ts";
import { nameOnDisk, type ToolFile, toolFileSchema } from "../../../shared/run/tool-file.ts";
import type { Skill, ToolCall, ToolOutcome } from "../../kernel/index.ts";
import { cleanFileName, fromToolFile, mimeOfName, toToolFile } from "../../platform/content/index.ts";
import type { Sandbox } from "../../platform/sandbox/index.ts";
import { defineTool } from "../define-tool.ts";
import { runAlone, TOOL_SCRIPT_SECONDS } from "../run-alone.ts";
import { NODE_LAUNCHER, PYTHON_LAUNCHER, QUICKJS_LAUNCHER } from "./code-launchers.ts";

const MOST = { megabytes: 25, files: 100, chars: 100_000 };
const NO_SANDBOX = "This server runs scripts with no sandbox, so it does not run code that a model wrote.";

const HOW = {
  jail: "The task's inputs are files in its working folder, and files that it writes there are returned.",
  quickjs:
    "It is plain JavaScript with no imports. readFile(name) gives the text of one of the task's inputs, and writeFile(name, text) makes a file that is returned.",
};

const endSchema = z.object({
  output: z.string(),
  exit: z.union([z.number(), z.string(), z.null()]),
  files: z.array(z.object({ name: z.string(), bytes: z.instanceof(Uint8Array).nullable() })),
});

export function codeSkill({ sandbox }: { sandbox: Sandbox }): Skill {
  const { backend, languages } = sandbox.status;
  const limits = `It has no network, no packages beyond the standard library, and ${TOOL_SCRIPT_SECONDS} s. Nothing is kept between calls.`;
  const tool = defineTool({
    name: "run_code",
    description: `Runs a program and returns what it printed. ${backend === "quickjs" ? HOW.quickjs : HOW.jail} ${limits}`,
    readsPorts: true,
    isPure: true,
    effect: "read",
    parameters: z.strictObject({
      language: z.enum(languages),
      code: z.string().min(1).describe("The whole program."),
      files: z.array(toolFileSchema).default([]).describe("Files from earlier tool results that it should have too."),
    }),
    call: async (program, call) =>
      backend === "none" ? { status: "failed", message: NO_SANDBOX } : runProgram(sandbox, program, call),
  });
  return {
    id: "code",
    description: "Write and run programs in the sandbox, to calculate or to make files.",
    notReady: backend === "none" ? NO_SANDBOX : undefined,
    tools: [tool],
  };
}

async function runProgram(
  sandbox: Sandbox,
  { language, code, files }: { language: ScriptLanguage; code: string; files: ToolFile[] },
  { ports, signal, principal, untimed }: ToolCall,
): Promise<ToolOutcome> {
  const given = [
    ...Object.entries(ports()).map(([id, file]) => ({ ...file, name: nameOnDisk(id, file.name) })),
    ...files.map((file) => ({ ...file, name: cleanFileName(file.name) })),
  ];
  const javaScript = sandbox.status.backend === "quickjs" ? QUICKJS_LAUNCHER : NODE_LAUNCHER;
  let printed = "";
  const ran = await runAlone(sandbox, {
    language,
    code: language === "python" ? PYTHON_LAUNCHER : javaScript,
    input: { code, most_bytes: MOST.megabytes * 1024 * 1024, most_chars: MOST.chars },
    artifacts: Object.fromEntries(given.map((file) => [file.name, fromToolFile(file).bytes])),
    signal,
    untimed,
    owner: principal.userId ?? undefined,
    call: async () => ({ error: "A program cannot call tools." }),
    print(text): void {
      printed += text;
    },
  });
  if ("error" in ran) return { status: "failed", message: ran.error };
  const end = endSchema.safeParse(ran.value).data;
  return end
    ? outcomeOf({ ...end, output: printed + end.output })
    : { status: "failed", message: "It gave no result." };
}

function outcomeOf(end: z.output<typeof endSchema>): ToolOutcome {
  const output = end.output.length > MOST.chars ? `${end.output.slice(0, MOST.chars)}\n[The rest is cut.]` : end.output;
  if (end.exit !== 0) return { status: "failed", message: `The program ended with ${end.exit}.\n${output}`.trim() };
  const files = end.files.flatMap(({ name, bytes }) =>
    bytes ? toToolFile({ name: cleanFileName(name), mime: mimeOfName(name), bytes }) : [],
  );
  if (files.length === end.files.length && files.length <= MOST.files)
    return { status: "ok", value: { output, files } };
  return {
    status: "failed",
    message: `It may leave ${MOST.files} files of ${MOST.megabytes} MB in all, and left more.`,
  };
}
