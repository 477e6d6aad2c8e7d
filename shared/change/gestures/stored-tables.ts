import type { TableDescription } from "../../app/capabilities.ts";
import type { Column } from "../../app/data-type.ts";
import type { AppDefinition } from "../../app/definition.ts";
import type { Json } from "../../json.ts";
import { toolCallOf } from "../../kinds/registry.ts";
import { storeToolOf } from "../../kinds/tool/store/store-tools.ts";
import { type Gesture, updateStage } from "../update.ts";

/** With no value, the argument goes. */
export function setArgument(stageUid: string, key: string, value: Json | undefined): Gesture {
  return (definition) =>
    updateStage(definition, stageUid, (found) => {
      const stage = toolCallOf(found);
      if (!stage) return found;
      const { [key]: _, ...others } = stage.arguments;
      return { ...stage, arguments: value === undefined ? others : { ...stage.arguments, [key]: value } };
    });
}

/** A `store_find` keeps a copy of its table's columns, so that the App's types follow from its definition alone. */
export function takeTableColumns(stageUid: string, columns: Column[]): Gesture {
  return (definition) =>
    updateStage(definition, stageUid, (stage) => {
      if (storeToolOf(stage)?.writes !== false) return stage;
      return {
        ...stage,
        artifact_defs: stage.artifact_defs.map((def) => (def.format === "csv" ? { ...def, columns } : def)),
      };
    });
}

/** Gives each `store_find` that declares no columns those of its table. */
export function withTableColumns(definition: AppDefinition, tables: readonly TableDescription[] = []): AppDefinition {
  return definition.stages.reduce((current, stage) => {
    const table = tables.find(({ id }) => id === toolCallOf(stage)?.arguments.table);
    const isBare = stage.artifact_defs.some(({ format, columns }) => format === "csv" && !columns?.length);
    return table && isBare ? takeTableColumns(stage.uid, table.columns)(current) : current;
  }, definition);
}
