import type { AppDefinition } from "../../app/definition.ts";
import type { Stage, StageOf } from "../../app/stage.ts";
import { renameInScript, type ScriptGroup, scriptFacts } from "../../language/script.ts";
import { foldName } from "../../table/column-names.ts";
import { scriptOf } from "../registry.ts";
import { hasStarterScript } from "./starter-script.ts";

// Starter code is written again after each edit. An author's code is not, so what it goes by must stay or be an error.

/** The stage, if it is a script that its author has touched. */
export function writtenScript(definition: AppDefinition, stage: Stage): StageOf<"script"> | undefined {
  return stage.stage_type === "script" && !hasStarterScript(definition, stage) ? stage : undefined;
}

/** Whether the stage's code would have to change with the id of a field, a port or an artifact. */
export function codeGoesBy(definition: AppDefinition, stage: Stage, group: ScriptGroup, id: string): boolean {
  if (stage.stage_type !== "script" || !stage.script_code.includes(id)) return false;
  const { references, hidden, added } = scriptFacts(stage);
  const isNamed = references.some((reference) => reference.group === group && reference.name === id) || added.has(id);
  return (isNamed || (hidden.has(group) && codeHas(stage, id))) && !hasStarterScript(definition, stage);
}

/** Whether the code has this very word: as a name, as a string, or as a placeholder in one of Python's. */
export function codeHas(script: StageOf<"script">, word: string): boolean {
  const { names, strings } = scriptFacts(script);
  if (names.has(word) || strings.has(word)) return true;
  return script.script_lang === "python" && [...strings].some((text) => placeholdersIn(text).includes(word));
}

/** Of `str.format`, `%` and `string.Template`. */
function placeholdersIn(text: string): string[] {
  return [...text.matchAll(/\{(?:\w*\[)?([^{}[\]:!]+)|%\(([^()]+)\)|\$(\w+)/g)].map((match) => match.slice(1).join(""));
}

/** Whether the code could be testing for this value: as it is, in another case, or by a regular expression. */
export function codeTestsFor(script: StageOf<"script">, value: string): boolean {
  const { strings } = scriptFacts(script);
  const patterns = script.script_lang === "python" ? [] : (script.script_code.match(/(?<![\w/])\/[^/\n]+\//g) ?? []);
  const words = [...strings, ...patterns].flatMap((text) => text.split(/\\b|[/^$|()]/));
  return codeHas(script, value) || [...strings, ...words].some((word) => foldName(word) === foldName(value));
}

/** Whether the code could be giving a column this name: in any spelling that a header may have, or in a line of CSV. */
export function codeSpells(script: StageOf<"script">, column: string): boolean {
  const { names, strings } = scriptFacts(script);
  const words = [...names, ...[...strings].flatMap((text) => [text, ...text.split(/\\[nrt]|[,;"\t\n{}$]/)])];
  return words.some((word) => foldName(word) === foldName(column));
}

/** The stage, with any code that it has going by `to` wherever it went by `from`. */
export function withCodeRenamed(stage: Stage, group: ScriptGroup, from: string, to: string): Stage {
  const script = scriptOf(stage);
  return script ? { ...script, script_code: renameInScript(script, group, from, to) } : stage;
}
