import { existsSync } from "node:fs";
import { parseArgs } from "node:util";
import { ZodError } from "zod";
import { readSettings, release, StartupError } from "../../platform/config/index.ts";
import { Refusal } from "../../platform/rpc/index.ts";
import { withParts } from "./assemble.ts";
import { CLIENT_COMMANDS } from "./client/client-commands.ts";
import type { Usage } from "./command.ts";
import { SERVER_COMMANDS } from "./server-commands.ts";

/** Returns the exit code. */
export async function runCommand(words: string[]): Promise<number> {
  try {
    if (words[0] === "--version") return show(release());
    if (existsSync(".env")) process.loadEnvFile();
    const wantsHelp = words.length === 0 || words[0] === "help" || words.includes("--help") || words.includes("-h");
    const client = chosen(CLIENT_COMMANDS, words);
    if (!client) return await runServerCommand(words, wantsHelp);
    if (wantsHelp) return show(help([client]));
    const { positionals, values } = parse(client, words);
    return await client.run(positionals[0] ?? "", values);
  } catch (error) {
    console.error(explain(error));
    return 1;
  }
}

async function runServerCommand(words: string[], wantsHelp: boolean): Promise<number> {
  const command = chosen(SERVER_COMMANDS, words);
  const all = help([...SERVER_COMMANDS, ...CLIENT_COMMANDS]);
  if (wantsHelp) return show(command ? help([command]) : all);
  if (!command) throw new StartupError(`There is no command “${words.join(" ")}”.\n\n${all}`);
  const { positionals, values } = parse(command, words);
  const { memory } = await import("../../platform/memory/index.ts");
  const settings = readSettings(process.env);
  if (settings.memoryMb) memory.limit = settings.memoryMb * 1024 * 1024;
  await withParts((defer) => command.run({ settings, defer, argument: positionals[0] ?? "", options: values }));
  return 0;
}

function chosen<T extends Usage>(commands: T[], words: string[]): T | undefined {
  return commands.find(({ name }) => `${words.join(" ")} `.startsWith(`${name} `));
}

function parse(command: Usage, words: string[]): ReturnType<typeof parseArgs> {
  const options = Object.fromEntries(
    Object.entries(command.options).map(([name, value]) => [
      name,
      { type: value ? "string" : "boolean", multiple: value?.endsWith("…") ?? false } as const,
    ]),
  );
  const args = words.slice(command.name.split(" ").length);
  const parsed = parseArgs({ args, options, allowPositionals: true, strict: false });
  for (const [name, value] of Object.entries(parsed.values)) {
    const fault = Object.hasOwn(options, name) ? valueFault(name, value, command) : `There is no option --${name}.`;
    if (fault) throw new StartupError(`${fault}\nUsage: ${usage(command)}`);
  }
  if (parsed.positionals.length !== command.arguments.length) throw new StartupError(`Usage: ${usage(command)}`);
  return parsed;
}

function valueFault(name: string, value: unknown, { options }: Usage): string | undefined {
  if (!options[name]) return value === true ? undefined : `--${name} takes no value.`;
  // Left unchecked, `--out --dry-run` would name a folder, and run for real.
  const isGiven = [value].flat().every((each) => typeof each === "string" && !each.startsWith("--"));
  return isGiven ? undefined : `--${name} needs a value.`;
}

function usage(command: Usage): string {
  const options = Object.entries(command.options).map(([name, value]) =>
    value ? `[--${name} ${value}]` : `[--${name}]`,
  );
  return ["stagecraft", command.name, ...command.arguments, ...options].join(" ");
}

function help(commands: Usage[]): string {
  return ["Usage:", ...commands.map((command) => `  ${usage(command)}\n      ${command.summary}`)].join("\n");
}

function show(text: string): number {
  console.log(text);
  return 0;
}

/** Anything but a mistake of the user's keeps its stack. */
function explain(error: unknown): unknown {
  if (error instanceof ZodError) return error.issues.map((issue) => issue.message).join("\n");
  return error instanceof StartupError || error instanceof Refusal ? error.message : error;
}
