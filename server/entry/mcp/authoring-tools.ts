import { z } from "zod";
import { definitionJsonSchema } from "../../../shared/app/definition-json-schema.ts";
import { withoutFacts } from "../../../shared/app/tolerated-keys.ts";
import { cleanASpreadsheet, outreachPipeline } from "../../features/templates/index.ts";
import { toolNameOf } from "./app-tools.ts";
import { jsonResult, type McpTool, mcpTool } from "./tool.ts";

const scope = "write";
const definition = z.looseObject({}).describe("A whole App, as get_app_format describes it");

const RULES = [
  "An App is a form (input_schema) and stages. A stage produces artifacts (artifact_defs) and takes others through ports (artifact_inputs), whose `from` is STAGE.ARTIFACT, or input.FIELD for a file field.",
  "Goals and messages are templates: {{FIELD}} is an answer of the form, and {{PORT}} is what a port holds.",
  "A stage uses tools by naming skills. Leave out `uid` and `position` on what you add, and keep them on what you edit.",
  "Call validate_app until it finds no problem, then save_app.",
];

/** For a token that may write, so that a coding agent can author Apps. */
export const AUTHORING_TOOLS: McpTool[] = [
  mcpTool({
    name: "get_app_format",
    description: "Read this before writing an App: the rules, the JSON Schema, two examples, and this server's skills.",
    scope,
    readOnly: true,
    input: z.object({}),
    run: async ({ ctx }) =>
      jsonResult({
        rules: RULES,
        schema: definitionJsonSchema(),
        examples: [cleanASpreadsheet.document, outreachPipeline.document],
        ...ctx.capabilities,
      }),
  }),
  mcpTool({
    name: "list_apps",
    description: "Lists the Apps that you can see, the most recently saved first.",
    scope,
    readOnly: true,
    input: z.object({ cursor: z.string().optional().describe("The next_cursor of the page before") }),
    async run({ api }, { cursor }) {
      const { items, next_cursor } = await api.apps.list({ cursor });
      const apps = items.map(({ id, name, description, version, live_version, can }) => ({
        id,
        name,
        description,
        version,
        live_version,
        can,
      }));
      return jsonResult({ apps, next_cursor });
    },
  }),
  mcpTool({
    name: "get_app",
    description: "Reads an App's definition. Keep its `id` and `version` when you save it again.",
    scope,
    readOnly: true,
    input: z.object({ app_id: z.string() }),
    async run({ api }, { app_id }) {
      const app = await api.apps.get({ id: app_id });
      return jsonResult({ id: app.id, version: app.version, ...withoutFacts(app) });
    },
  }),
  mcpTool({
    name: "validate_app",
    description:
      "Lists a definition's problems and warnings by path, and the skills and connects that it needs. Saves nothing.",
    scope,
    readOnly: true,
    input: z.object({ definition }),
    async run({ api }, input) {
      const { app, ...findings } = await api.apps.check(input);
      return jsonResult({ valid: findings.problems.length === 0, ...findings });
    },
  }),
  mcpTool({
    name: "save_app",
    description:
      "Creates a private App, or saves a new version of the one that `app_id` or the definition's `id` names. If the definition's `version` is behind, the edit is merged.",
    scope,
    readOnly: false,
    input: z.object({
      definition,
      app_id: z.string().optional(),
      summary: z.string().optional().describe("What changed, for the App's history"),
    }),
    async run({ api, ctx }, { definition, app_id = definition.id, summary }) {
      const app =
        typeof app_id === "string"
          ? await api.apps.update({ id: app_id, definition: { ...definition, summary } })
          : await api.apps.create({ definition });
      const warnings = app.warnings.map(({ path, message }) => ({ path, message }));
      const url = `${ctx.http.origin}/apps/${app.id}/design`;
      const { id, version, live_version } = app;
      const held = (live_version ?? version) !== version && {
        live_version,
        note: `Its tool and its runs stay on v${live_version} until an editor makes v${version} live.`,
      };
      return jsonResult({ id, version, tool: toolNameOf(app), url, warnings, ...held });
    },
  }),
];
