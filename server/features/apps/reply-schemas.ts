import { z } from "zod";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { positionSchema } from "../../../shared/app/ids.ts";
import { STAGE_TYPES } from "../../../shared/kinds/registry.ts";

/** A person or an App. */
export const namedSchema = z.object({ id: z.string(), name: z.string() });

/** It was parsed on its way in, and parsing it again would reorder its keys. */
export const storedDefinitionSchema = z.custom<AppDefinition>().meta({ $ref: "#/components/schemas/Definition" });

/** Left whole for `readDefinition`, which reports its problems by their own paths. */
export const writtenDefinitionSchema = z.unknown().meta({ $ref: "#/components/schemas/WrittenDefinition" });

const stageTypeSchema = z.enum(STAGE_TYPES);

const sketchSchema = z.object({
  width: z.number(),
  height: z.number(),
  tile_size: z.number(),
  tiles: z.array(positionSchema.extend({ type: stageTypeSchema })),
  links: z.array(z.array(positionSchema)),
  more: z.number().describe("How many stages did not fit"),
});

export const cardSchema = z.object({
  name: z.string(),
  description: z.string().nullable(),
  icon: z.string().nullable(),
  tags: z.array(z.string()),
  stage_types: z.array(stageTypeSchema).describe("In the order of flow."),
  sketch: sketchSchema.describe("A small picture of the graph: tiles and lines, in pixels."),
});
