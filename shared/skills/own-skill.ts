import { z } from "zod";
import { jsonValue } from "../json.ts";
import { headerNameSchema } from "./header-name.ts";

export const EFFECTS = ["read", "idempotent", "write"] as const;
export const HTTP_METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE"] as const;

/** The secret that holds an MCP server's token. */
export const TOKEN_SECRET = "token";

/** The secret of an OAuth client that was registered by hand. */
export const CLIENT_SECRET = "client_secret";
export const MCP_CALLBACK_PATH = "/api/skills/oauth/callback";

/** As the SKILL.md format has it for `name`. */
const skillIdSchema = z
  .string()
  .max(64, "A name has 64 characters at most.")
  .regex(/^[a-z0-9]+(?:-[a-z0-9]+)*$/, "Use small letters, digits and single hyphens, like brand-voice.");

const pairsSchema = z.array(z.strictObject({ name: z.string().trim().max(200), value: z.string().max(20_000) }));
export type Pair = z.output<typeof pairsSchema>[number];

const toolShape = {
  name: z.string().regex(/^[a-zA-Z][\w-]{0,63}$/, "Use up to 64 letters, digits and underscores, like find_order."),
  description: z.string().max(20_000).default(""),
  parameters: z.record(z.string(), jsonValue).default({ type: "object", properties: {} }),
  effect: z.enum(EFFECTS).default("write"),
  /** When false, no stage sees it. The skill's own scripts may still call it. */
  offered: z.boolean().default(true),
};

const scriptToolSchema = z.strictObject({
  ...toolShape,
  kind: z.literal("script"),
  language: z.enum(["node", "python"]).default("node"),
  code: z.string().max(500_000),
});

const httpToolSchema = z.strictObject({
  ...toolShape,
  kind: z.literal("http"),
  method: z.enum(HTTP_METHODS).default("GET"),
  url: z.string().trim().max(4000),
  headers: pairsSchema.max(50).default([]),
  /** The query of a GET, and the body of any other request. */
  fields: pairsSchema.max(200).default([]),
  encoding: z.enum(["json", "form", "multipart"]).default("json"),
});

export const mcpToolSchema = z.strictObject({
  ...toolShape,
  kind: z.literal("mcp"),
  remote_name: z.string().min(1).max(500),
  /** The server's own claim, which decides nothing. */
  says_read_only: z.boolean().default(false),
});

const mcpServerSchema = z.discriminatedUnion("transport", [
  z.strictObject({
    transport: z.literal("http"),
    url: z.url({ protocol: /^https?$/, error: "Enter the server's full address, starting with https://." }).max(2000),
    auth: z.enum(["none", "token", "oauth"]).default("none"),
    /** Where the token goes, if not in `Authorization: Bearer`. */
    token_header: headerNameSchema.optional(),
    /** For an OAuth server that does not register clients by itself. */
    client_id: z.string().trim().min(1).max(500).optional(),
  }),
  z.strictObject({
    transport: z.literal("stdio"),
    command: z.string().trim().min(1, "Enter the program to start.").max(1000),
    args: z.array(z.string().max(4000)).max(100).default([]),
  }),
]);

export const textFileSchema = z.strictObject({ path: z.string().min(1).max(300), text: z.string().max(200_000) });

/** A skill that someone in the workspace made. It holds no secret. */
export const ownSkillSchema = z.strictObject({
  id: skillIdSchema,
  description: z
    .string()
    .trim()
    .min(1, "Say what it does and when to use it.")
    .max(1024, "A description has 1,024 characters at most."),
  instructions: z.string().max(200_000).default(""),
  /** Files that the instructions point to. */
  references: z.array(textFileSchema).max(100).default([]),
  tools: z
    .array(z.discriminatedUnion("kind", [scriptToolSchema, httpToolSchema, mcpToolSchema]))
    .max(500)
    .default([]),
  server: mcpServerSchema.optional(),
});

/** By name. Null keeps the saved value, and a name that is left out is deleted. */
export const secretChangesSchema = z.record(
  z.string().regex(/^[A-Za-z]\w{0,99}$/, "A secret's name has letters, digits and underscores, like api_key."),
  z.string().min(1, "Enter its value.").max(20_000).nullable(),
);

export type OwnSkill = z.output<typeof ownSkillSchema>;
export type OwnTool = OwnSkill["tools"][number];
export type ToolOfKind<K extends OwnTool["kind"]> = Extract<OwnTool, { kind: K }>;
export type McpServer = z.output<typeof mcpServerSchema>;
export type SecretChanges = z.output<typeof secretChangesSchema>;
export type Effect = (typeof EFFECTS)[number];
