import { z } from "zod";
import type { ToolDescription } from "../../../../shared/app/capabilities.ts";
import { type Json, type JsonObject, jsonValue } from "../../../../shared/json.ts";
import { ConnectFault } from "../calls/connect-fault.ts";
import type { ProviderApi } from "../calls/provider-api.ts";

export interface ProviderTool extends ToolDescription {
  /** Throws a `ConnectFault`. */
  run(api: ProviderApi, args: JsonObject): Promise<Json>;
}

interface ToolParts<Shape extends z.ZodRawShape> {
  name: string;
  description: string;
  arguments: Shape;
  run(api: ProviderApi, args: z.output<z.ZodObject<Shape>>): Promise<Json>;
}

export function providerTool<Shape extends z.ZodRawShape>(parts: ToolParts<Shape>): ProviderTool {
  const schema = z.strictObject(parts.arguments);
  const { $schema: _, ...parameters } = z
    .record(z.string(), jsonValue)
    .parse({ ...z.toJSONSchema(schema, { io: "input" }) });
  return {
    name: parts.name,
    description: parts.description,
    parameters,
    async run(api, args): Promise<Json> {
      // Models and blank fields fill in what they mean to leave out.
      const parsed = schema.safeParse(Object.fromEntries(Object.entries(args).filter(([, value]) => value !== "")));
      if (parsed.success) return parts.run(api, parsed.data);
      const faults = parsed.error.issues.map(({ path, message }) =>
        args[String(path[0])] === "" ? `\`${String(path[0])}\` is empty.` : `\`${path.join(".")}\`: ${message}`,
      );
      throw new ConnectFault(`The arguments do not fit ${parts.name}. ${faults.join(" ")}`);
    },
  };
}

export function limitArgument(what: string, usual: number, most: number): z.ZodDefault<z.ZodNumber> {
  return z.int().min(1).max(most).default(usual).describe(`How many ${what}, up to ${most}. ${usual} when left out.`);
}

export const pageArgument = z.string().optional().describe("To go on: the next_page of the last result.");

/** One part of a path. Dots alone would climb out of it. */
export function segment(text: string): string {
  if (/^\.*$/.test(text)) throw new ConnectFault(`“${text}” names nothing.`);
  return encodeURIComponent(Buffer.from(text).toString());
}
