import type { AsyncRouteComponent } from "@tanstack/react-router";
import type { LucideIcon } from "lucide-react";
import type { StageOf, StageType } from "../../shared/app/stage.ts";
import { isRecord } from "../../shared/json.ts";

export type Fact = [label: string, text: string | undefined, isCode?: true];

/** How one kind of stage is shown. Every page loads it, so it imports neither its panel nor its kind's rules. */
export interface KindCard<T extends StageType> {
  label: string;
  icon: LucideIcon;
  /** A CSS value. */
  color: string;
  /** What the palette says of it. */
  purpose: string;
  /** What the card says under the stage's name. */
  summarize: (stage: StageOf<T>, appNames?: ReadonlyMap<string, string>) => string;
  /** Its own settings, for those who cannot edit them. */
  facts: (stage: StageOf<T>, appNames?: ReadonlyMap<string, string>) => Fact[];
  /** The setting that is most likely to need mending after a failure. */
  mainSetting: keyof StageOf<T> & string;
  Panel: AsyncRouteComponent<{ stage: StageOf<T> }>;
}

/** More than a card's two lines can hold. Typing past it changes nothing on the canvas. */
const LONGEST_SUMMARY = 120;

export function opening(text: string): string {
  return text.trim().slice(0, LONGEST_SUMMARY);
}

/** A fact for each argument or answer, and for each member of one that holds several. */
export function valueFacts(value: unknown, path: string[] = []): Fact[] {
  if (isRecord(value)) return Object.entries(value).flatMap(([key, held]) => valueFacts(held, [...path, key]));
  if (Array.isArray(value)) return value.flatMap((held, index) => valueFacts(held, [...path, `${index + 1}`]));
  return [[path.join(" › "), typeof value === "boolean" ? (value ? "Yes" : "No") : String(value ?? "")]];
}
