import { conditionInWords } from "../app/condition-words.ts";
import { connectInWords, connectListSchema } from "../app/connect-ref.ts";
import type { AppDefinition } from "../app/definition.ts";
import { CHECK_WORDS, checkSchema } from "../app/example.ts";
import { graphOf } from "../app/graph.ts";
import { choiceInWords, modelChoiceSchema } from "../app/model-choice.ts";
import {
  FORM,
  parseAfter,
  parseFrom,
  type Repeat,
  routeSchema,
  STAGE_DEFAULTS,
  stageBaseShape,
  stageName,
} from "../app/stage.ts";
import { isRecord, own, stringifyJson } from "../json.ts";
import { PROSE_KEYS } from "./merge-text.ts";
import { FREE_JSON } from "./merge-value.ts";

/** Settings whose key does not read well as it is. */
const LABELS = new Map([
  ["after", "Waits for"],
  ["app_id", "App"],
  ["approve_writes", "Ask before each write"],
  ["apps", "Apps as tools"],
  ["batch_size", "Batch size"],
  ["callback", "Waits for a callback"],
  ["dynamic_default", "Default"],
  ["fallback", "Second model"],
  ["for_each", "For each"],
  ["from", "Source"],
  ["gate_timeout_ms", "Time to review"],
  ["human_message", "Message"],
  ["idempotent", "Safe to repeat"],
  ["keep_columns", "Kept columns"],
  ["max", "Maximum"],
  ["max_cost_usd", "Cost limit"],
  ["max_output_tokens", "Output limit"],
  ["max_steps", "Step limit"],
  ["min", "Minimum"],
  ["multiple", "Many files"],
  ["pass_on_after_ms", "Time before passing on"],
  ["pass_on_to", "Second reviewers"],
  ["remind_every_ms", "Time between reminders"],
  ["resources", "Skills and connects"],
  ["run_if", "Run only if"],
  ["runner_may_review", "Review by the runner"],
  ["script_code", "Script"],
  ["script_lang", "Language"],
  ["show_if", "Show only if"],
  ["stage_type", "Kind"],
  ["tables", "Stored tables"],
  ["timeout_ms", "Timeout"],
  ["wait_ms", "Time to wait"],
  ["when", "Condition"],
]);

/** For these, an empty or false value says something other than having none. */
export const BLANK_IS_A_CHOICE: ReadonlySet<string> = new Set(["skills", "connects", "tools", "default"]);

const UNITS = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["min", 60_000],
  ["s", 1000],
] as const;

export function settingLabel(key: string): string {
  return LABELS.get(key) ?? key.charAt(0).toUpperCase() + key.slice(1).replaceAll("_", " ");
}

/** A setting's value as a person would say it. `definition` is the App that holds it. */
export function settingInWords(key: string, held: unknown, definition: AppDefinition): string {
  const value = held ?? own(STAGE_DEFAULTS, key);
  if (PROSE_KEYS.has(key)) return String(value ?? "");
  if (value === undefined) return "not set";
  if (typeof value === "number" && key.endsWith("_ms")) return duration(value);
  if (typeof value === "number" && key.endsWith("_usd")) return `$${value}`;
  if (key === "from")
    return [value]
      .flat()
      .map((from) => sourceInWords(String(from), definition))
      .join(" or ");
  if (Array.isArray(value) && key === "after")
    return inWords(value.map((entry) => awaitedInWords(String(entry), definition)));
  const repeat = key === "repeat" && stageBaseShape.repeat.safeParse(value).data;
  if (repeat) return repeatInWords(repeat, definition);
  if (isRecord(value) && key === "for_each" && typeof value.through === "string")
    return inWords({ ...value, through: stageInWords(value.through, definition) });
  const route = key === "routes" && routeSchema.safeParse(value).data;
  if (route) return route.when?.trim() || route.description?.trim() || "otherwise";
  const choice = key === "fallback" && modelChoiceSchema.safeParse(value).data;
  if (choice) return choiceInWords(choice);
  const check = key === "checks" && checkSchema.safeParse(value).data;
  if (check) return `${check.artifact} ${CHECK_WORDS[check.kind]}: ${inWords(check.value)}`;
  if (isRecord(value) && FREE_JSON.has(key)) return stringifyJson(value, null, 2);
  if (isRecord(value) && key === "resources")
    return inWords([value.skills ?? [], connectsInWords(value.connects)].flat());
  if (Array.isArray(value) && key === "connects") return inWords(connectsInWords(value));
  if (Array.isArray(value) && (key === "columns" || key === "options")) return inWords(value.map(itemInWords));
  return inWords(value);
}

function connectsInWords(refs: unknown): string[] {
  return connectListSchema.safeParse(refs).data?.map(connectInWords) ?? [];
}

function inWords(value: unknown): string {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (Array.isArray(value)) return value.map(inWords).join(", ") || "none";
  if (!isRecord(value)) return String(value ?? "") || "none";
  return inWords(Object.entries(value).map(([key, held]) => `${key.replaceAll("_", " ")} ${inWords(held)}`));
}

/** A column or an option: `fit (number, optional)`, `Formal (formal)`. */
function itemInWords(item: unknown): string {
  if (!isRecord(item)) return inWords(item);
  const name = item.name ?? item.label;
  const details = [item.type, item.required === false && "optional", item.options, item.value !== name && item.value];
  const told = details.filter(Boolean);
  return told.length > 0 ? `${name} (${inWords(told)})` : inWords(name);
}

function duration(ms: number): string {
  const [unit, size] = UNITS.find(([, length]) => ms % length === 0) ?? ["ms", 1];
  return `${ms / size} ${unit}`;
}

function repeatInWords({ from, until, max_rounds, on_limit }: Repeat, definition: AppDefinition): string {
  const most = max_rounds ?? STAGE_DEFAULTS.max_rounds;
  const limit = `at most ${most} ${most === 1 ? "round" : "rounds"}${on_limit === "continue" ? ", then goes on" : ""}`;
  return `back to ${stageInWords(from, definition)} ${until?.trim() ? `until ${conditionInWords(until)}` : "when changes are requested"}, ${limit}`;
}

function awaitedInWords(entry: string, definition: AppDefinition): string {
  const { stage, route } = parseAfter(entry);
  return stageInWords(stage, definition) + (route ? ` (route ${route})` : "");
}

function stageInWords(id: string, definition: AppDefinition): string {
  const stage = graphOf(definition).byId.get(id);
  return stage ? stageName(stage) : id;
}

function sourceInWords(from: string, definition: AppDefinition): string {
  if (from === "") return "not connected";
  const { owner, output } = parseFrom(from);
  if (!owner) return stageInWords(from, definition);
  return `${owner === FORM ? "Form" : stageInWords(owner, definition)} (${output})`;
}
