import type { CallToolResult, ListToolsResult, Tool } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import type { Field } from "../../../shared/app/field.ts";
import { formParameters, toolNameWords } from "../../../shared/app/form-parameters.ts";
import { loadDefinition, visibleApps } from "../../features/apps/index.ts";
import { createUpload, UPLOAD_RULE } from "../../features/files/index.ts";
import { mimeOfName } from "../../platform/content/index.ts";
import { Refusal } from "../../platform/rpc/index.ts";
import { collectRun } from "./run-tools.ts";
import { requireReach, type ToolCall } from "./tool.ts";

const PAGE = 200;
const ID_CHARACTERS = 8;
const TOOL_NAME = new RegExp(`^run_(?:\\w+_)?([a-z0-9]{${ID_CHARACTERS}})$`);

const fileSchema = z.union([
  z.string().transform((upload_id) => ({ upload_id })),
  z.object({ upload_id: z.string().min(1) }),
  z.object({ name: z.string(), base64: z.base64().min(1) }),
  z.object({ name: z.string(), text: z.string() }),
]);

/** The end of the id chooses the App, so a rename breaks no client and a namesake cannot take an App's place. */
export function toolNameOf({ id, name }: { id: string; name: string }): string {
  return ["run", ...toolNameWords(name), id.slice(-ID_CHARACTERS)].join("_");
}

export async function listAppTools({ api, ctx }: ToolCall, cursor: string | undefined): Promise<ListToolsResult> {
  const { items, next_cursor } = await api.apps.list({ limit: PAGE, cursor });
  const tools: ListToolsResult["tools"] = [];
  for (const { id, version, live_version } of items.filter(({ can }) => can.run)) {
    const { name, stages, input_schema, ...live } = await loadDefinition(ctx.db, id, live_version ?? version);
    if (stages.length === 0) continue;
    const description = `Runs the App “${name}” and returns its results. ${live.description ?? ""}`.trim();
    tools.push({ name: toolNameOf({ id, name }), title: name, description, inputSchema: formSchema(input_schema) });
  }
  return { tools, nextCursor: next_cursor ?? undefined };
}

export async function findAppTool(
  call: ToolCall,
  name: string,
): Promise<(args: Record<string, unknown>) => Promise<CallToolResult>> {
  const [, ending] = TOOL_NAME.exec(name) ?? [];
  const found =
    ending &&
    (await visibleApps(call.ctx.db, call.ctx.actor).where("apps.id", "like", `%${ending}`).executeTakeFirst());
  if (!found) throw new Refusal("not_found", `There is no tool ${name} for this token. List the tools again.`);
  return async (args) => {
    const { id, version, input_schema } = await call.api.apps.get({ id: found.id, version: "live" });
    const input = { ...args };
    for (const { id: key, type } of input_schema) {
      const given = Object.hasOwn(args, key) ? args[key] : undefined;
      if (type !== "file" || given === undefined || given === null) continue;
      input[key] = Array.isArray(given)
        ? await Promise.all(given.map((file) => upload(call, key, file)))
        : await upload(call, key, given);
    }
    return collectRun(call, await call.api.runs.start({ app_id: id, version, input }));
  };
}

async function upload(call: ToolCall, key: string, given: unknown): Promise<string> {
  const file = fileSchema.safeParse(given).data;
  if (!file) throw new Refusal("invalid", `Give \`${key}\` as { name, text }, { name, base64 } or { upload_id }.`);
  if ("upload_id" in file) return file.upload_id;
  await requireReach(call, UPLOAD_RULE);
  const bytes = "text" in file ? Buffer.from(file.text) : Buffer.from(file.base64, "base64");
  return (await createUpload(call.ctx.db, call.ctx.actor.id, { name: file.name, mime: mimeOfName(file.name), bytes }))
    .id;
}

const FILE = {
  type: "object",
  properties: {
    name: { type: "string", description: "With its extension, like leads.csv" },
    text: { type: "string", description: "The content of a text file" },
    base64: { type: "string", description: "The content of any other file" },
    upload_id: { type: "string", description: "In place of the rest: a file sent to POST /api/files" },
  },
};

export function formSchema(fields: readonly Field[]): Tool["inputSchema"] {
  return formParameters(fields, FILE);
}
