import { isRecord } from "../json.ts";
import { kindOf } from "../kinds/registry.ts";
import {
  rewriteStoredCondition,
  storedConditionReadsClock,
  storedConditionReferences,
} from "../kinds/tool/store/stored-condition.ts";
import {
  conditionReadsClock,
  conditionReferences,
  rewriteComparisons,
  rewriteCondition,
} from "../language/condition.ts";
import type { PathRewrite, Reference } from "../language/syntax.ts";
import {
  rewriteTemplate,
  rewriteTemplateComparisons,
  templateReadsClock,
  templateReferences,
} from "../language/template-names.ts";
import { memoize } from "../memoize.ts";
import type { Result } from "../result.ts";
import type { Field } from "./field.ts";
import type { Stage } from "./stage.ts";

const LANGUAGES = {
  template: {
    references: templateReferences,
    rewrite: rewriteTemplate,
    rewriteValues: rewriteTemplateComparisons,
    readsClock: templateReadsClock,
  },
  condition: {
    references: conditionReferences,
    rewrite: rewriteCondition,
    rewriteValues: rewriteComparisons,
    readsClock: conditionReadsClock,
  },
  stored_condition: {
    references: storedConditionReferences,
    rewrite: rewriteStoredCondition,
    rewriteValues: rewriteComparisons,
    readsClock: storedConditionReadsClock,
  },
};

interface StageText {
  language: keyof typeof LANGUAGES;
  /** The setting that holds it, such as `goal` or `arguments`. */
  key: string;
  /** From the stage or field to the string: `["arguments", "headers", "accept"]`. */
  path: (string | number)[];
  source: string;
}

type TextChange = (text: StageText) => string;

/** Visits every template and condition of a stage. Returns the same stage when none changes. */
function mapStageTexts(stage: Stage, change: TextChange): Stage {
  const { templateKeys, languageAt } = kindOf(stage);
  const inConditions: TextChange = (text) =>
    text.key === "run_if" || text.path[1] === "until" ? change(text) : text.source;
  return mapSettings(
    mapSettings(stage, ["run_if", "repeat"], "condition", inConditions),
    templateKeys,
    "template",
    (text) => {
      const language = languageAt(stage, text.path);
      return language ? change(language === text.language ? text : { ...text, language }) : text.source;
    },
  );
}

/** `key` is the setting in which a name stands, on which it may depend what the name means. */
export function rewriteStageReferences(
  stage: Stage,
  rewrite: (path: string[], key: string) => string[] | undefined,
): Stage {
  return mapStageTexts(stage, ({ language, source, key }) =>
    LANGUAGES[language].rewrite(source, (path) => rewrite(path, key)),
  );
}

/** Changes the values that a stage's conditions and templates compare names with. */
export function rewriteStageValues(
  stage: Stage,
  rewrite: (path: string[], value: string, key: string) => string | undefined,
): Stage {
  return mapStageTexts(stage, ({ language, source, key }) =>
    LANGUAGES[language].rewriteValues(source, (path, value) => rewrite(path, value, key)),
  );
}

export function replaceInTemplates(stage: Stage, from: string, to: string): Stage {
  return mapStageTexts(stage, ({ language, source }) =>
    language === "template" ? source.split(from).join(to) : source,
  );
}

export function replaceCondition(stage: Stage, from: string, to: string): Stage {
  return mapStageTexts(stage, ({ language, source }) => (language === "condition" && source === from ? to : source));
}

/** A field's only text is its `show_if`. Returns the same field when that does not change. */
export function rewriteFieldReferences(field: Field, rewrite: PathRewrite): Field {
  return mapSettings(field, ["show_if"], "condition", ({ source }) => rewriteCondition(source, rewrite));
}

export interface ParsedText extends StageText {
  references: Result<Reference[]>;
}

/** Parsed once for each stage object, so a keystroke parses only the stage that it changed. */
export const textsOf: (stage: Stage) => ParsedText[] = memoize((stage) => {
  const texts: ParsedText[] = [];
  mapStageTexts(stage, ({ key, path, language, source }) => {
    texts.push({ key, path, language, source, references: LANGUAGES[language].references(source) });
    return source;
  });
  return texts;
});

/** Every path that a stage's readable texts name. */
export function pathsNamedBy(stage: Stage): string[][] {
  return textsOf(stage).flatMap(({ references }) => (references.ok ? references.value.map(({ path }) => path) : []));
}

/** What such a stage makes depends on when it runs. */
export function readsClock(stage: Stage): boolean {
  return textsOf(stage).some(({ language, source }) => LANGUAGES[language].readsClock(source));
}

function mapSettings<T extends object>(
  owner: T,
  keys: readonly string[],
  language: StageText["language"],
  change: TextChange,
): T {
  const changed = keys.flatMap((key) => {
    const before: unknown = Reflect.get(owner, key);
    const after = mapStrings(before, [key], (source, path) => change({ language, key, path, source }));
    return after === before ? [] : [[key, after] as const];
  });
  return changed.length === 0 ? owner : { ...owner, ...Object.fromEntries(changed) };
}

function mapStrings(
  value: unknown,
  path: StageText["path"],
  change: (source: string, path: StageText["path"]) => string,
): unknown {
  if (typeof value === "string") return change(value, path);
  if (Array.isArray(value)) {
    const elements = value.map((element, index) => mapStrings(element, [...path, index], change));
    return elements.every((element, index) => element === value[index]) ? value : elements;
  }
  if (!isRecord(value)) return value;
  const changed: [string, unknown][] = [];
  for (const key of Object.keys(value)) {
    const after = mapStrings(value[key], path.concat(key), change);
    if (after !== value[key]) changed.push([key, after]);
  }
  return changed.length === 0 ? value : { ...value, ...Object.fromEntries(changed) };
}
