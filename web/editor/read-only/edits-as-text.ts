import type { AppDefinition } from "../../../shared/app/definition.ts";
import { partAt } from "../../../shared/change/apply-patch.ts";
import type { Edit } from "../../../shared/change/draft-protocol.ts";
import { POSITION_KEYS } from "../../../shared/change/merge-value.ts";
import { isPartList, type PartList, partsIn } from "../../../shared/change/parts.ts";
import type { Address } from "../../../shared/change/patch.ts";
import { settingLabel } from "../../../shared/change/setting-words.ts";
import { own, stringifyJson } from "../../../shared/json.ts";

const NOUNS: Record<PartList, string> = {
  input_schema: "field",
  stages: "stage",
  notes: "note",
  examples: "example",
  artifact_inputs: "port",
  artifact_defs: "artifact",
  checks: "check",
};

/** Edges name their source by uid within a patch, which tells a reader nothing. */
const UNTOLD_KEYS: ReadonlySet<string> = new Set([...POSITION_KEYS, "uid", "from", "after"]);

/** Each setting that the edits gave a value, with the last such value in full. It needs no draft to apply them to. */
export function editsAsText(edits: readonly Edit[], definition?: AppDefinition): string {
  const added = new Map<string, object>();
  const entries = new Map<string, string>();

  function nameOf(at: Address): string {
    const names = at.map(({ list, uid }, index) => {
      const part = (definition && partAt(definition, at.slice(0, index + 1))) ?? added.get(uid) ?? {};
      const name = ["name", "label", "id"].map((key) => own(part, key)).find(Boolean);
      return name ? `${NOUNS[list]} ${name}` : `the ${NOUNS[list]}`;
    });
    return names.reverse().join(" of ") || "the App";
  }

  function tell(at: Address, key: string, value: unknown): void {
    if (UNTOLD_KEYS.has(key)) return;
    const text = typeof value === "string" ? value : value === undefined ? "" : stringifyJson(value);
    entries.set(`${at.at(-1)?.uid} ${key}`, `${settingLabel(key)} of ${nameOf(at)}:\n${text || "(empty)"}`);
  }

  function tellPart(at: Address, part: object): void {
    for (const [key, value] of Object.entries(part)) {
      if (!isPartList(key)) tell(at, key, value);
      else for (const inner of partsIn(part, key)) tellPart([...at, { list: key, uid: inner.uid }], inner);
    }
  }

  for (const operation of edits.flatMap(({ patch }) => patch)) {
    if (operation.op === "set") tell(operation.at, operation.key, operation.after);
    if (operation.op === "set" || operation.op === "order") continue;
    const { op, list, part } = operation;
    const at = [...operation.at, { list, uid: part.uid }];
    added.set(part.uid, part);
    entries.set(part.uid, `${op === "add" ? "Added" : "Removed"} ${nameOf(at)}.`);
    if (op === "add") tellPart(at, part);
  }
  return [...entries.values()].join("\n\n");
}
