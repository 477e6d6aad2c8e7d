import type { StageType } from "../../shared/app/stage.ts";
import { STAGE_TYPES } from "../../shared/kinds/registry.ts";
import { DATA_TOOLS, type DataTool, type PresetName } from "../../shared/kinds/tool/data-tools.ts";
import { FEED_READ } from "../../shared/kinds/tool/feed-read.ts";
import { STORE_TOOLS, type StoreTool } from "../../shared/kinds/tool/store/store-tools.ts";
import { cardOf, lookOf } from "../kinds/registry.ts";

export interface StageChoice {
  type: StageType;
  tool?: PresetName | typeof FEED_READ.name;
  label: string;
  purpose: string;
}

/** The kinds of stage that can be added, in the palette's order. */
export const KIND_CHOICES = STAGE_TYPES.map(
  (type): StageChoice => ({ type, label: lookOf(type).label, purpose: cardOf({ stage_type: type }).purpose }),
);

/** Tool stages that come with their tool chosen. */
export const STORE_CHOICES = STORE_TOOLS.map(toChoice);
export const TABLE_CHOICES = DATA_TOOLS.filter(({ operation }) => operation).map(toChoice);
export const CONVERT_CHOICES = [...DATA_TOOLS.filter(({ conversion }) => conversion), FEED_READ].map(toChoice);
export const OUTPUT_CHOICES = DATA_TOOLS.filter(({ operation, conversion }) => !operation && !conversion).map(toChoice);

function toChoice({ name, label, purpose }: DataTool | StoreTool | typeof FEED_READ): StageChoice {
  return { type: "tool", tool: name, label, purpose };
}
