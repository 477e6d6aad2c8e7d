import type { Column } from "../../app/data-type.ts";
import type { AppDefinition } from "../../app/definition.ts";
import { fieldSchema } from "../../app/field.ts";
import { newUid } from "../../app/ids.ts";
import { replacePeopleOf } from "../../app/named-people.ts";
import type { Fix } from "../../app/problem.ts";
import { newArtifact, stageName } from "../../app/stage.ts";
import { skillIdsOf } from "../../app/stage-skills.ts";
import {
  replaceCondition,
  replaceInTemplates,
  rewriteStageReferences,
  rewriteStageValues,
} from "../../app/stage-texts.ts";
import { sameJson } from "../../json.ts";
import { withCodeRenamed } from "../../kinds/script/written-script.ts";
import { rewriteComparisons, type ValueRewrite } from "../../language/condition.ts";
import type { PathRewrite } from "../../language/syntax.ts";
import { type Gesture, updateByUid, updateField, updateStage } from "../update.ts";
import { addPort, rewire, updatePort } from "./connect.ts";
import { removePort, unplug } from "./disconnect.ts";
import { withOtherField } from "./fields.ts";
import { mergePorts, setGroup, setLoop } from "./flow.ts";
import { replaceColumn } from "./rename-data.ts";
import { leaveLostRoutes, moveRoute, removeRoute } from "./routes.ts";
import { setArgument, takeTableColumns } from "./stored-tables.ts";

export function applyFix(fix: Fix): Gesture {
  return (definition) => {
    switch (fix.kind) {
      case "add_column":
      case "retype_column":
        return addColumn(definition, fix);
      case "replace_column":
        return replaceColumn(fix)(definition);
      case "share":
        return definition;
      case "take_source_type":
        return updatePort(definition, fix.stage, fix.port, ({ format: _f, columns: _c, schema: _s, ...port }) => port);
      case "remove_port":
        return removePort(fix.stage, fix.port)(definition);
      case "connect":
        return addPort(fix.stage, fix.from)(definition);
      case "rewire":
        return rewire(fix.stage, fix.port, fix.from)(definition);
      case "add_artifact":
        return updateStage(definition, fix.stage, (stage) => ({
          ...stage,
          artifact_defs: [...stage.artifact_defs, newArtifact(stage, fix.format)],
        }));
      case "add_field":
        return addField(definition, fix);
      case "add_variable":
        return definition;
      case "add_option":
        return updateField(definition, fix.field, (field) =>
          "options" in field
            ? { ...field, options: [...field.options, { label: fix.value, value: fix.value }] }
            : field,
        );
      case "replace_value":
        return replaceValue(definition, fix);
      case "replace_in_script":
        return updateStage(definition, fix.stage, (stage) => withCodeRenamed(stage, fix.group, fix.from, fix.to));
      case "remove_need":
        return updatePort(definition, fix.stage, fix.port, ({ columns = [], ...port }) => {
          const others = columns.filter(({ name }) => name !== fix.column);
          return others.length > 0 ? { ...port, columns: others } : port;
        });
      case "replace_name":
        return updateStage(definition, fix.stage, (stage) =>
          rewriteStageReferences(stage, replacing(fix.from, fix.to)),
        );
      case "replace_tag":
        return updateStage(definition, fix.stage, (stage) => replaceInTemplates(stage, fix.tag, `{{${fix.to}}}`));
      case "add_skill":
        return updateStage(definition, fix.stage, (stage) => ({
          ...stage,
          skills: [...new Set([...skillIdsOf(definition, stage), fix.skill])],
        }));
      case "set_argument":
        return setArgument(fix.stage, fix.key, fix.value)(definition);
      case "take_table_columns":
        return takeTableColumns(fix.stage, fix.columns)(definition);
      case "replace_reviewer":
        return updateStage(definition, fix.stage, (stage) => replacePeopleOf(stage, new Map([[fix.from, fix.to]])));
      case "make_field_optional":
        return updateField(definition, fix.field, ({ required: _required, ...field }) => field);
      case "set_loop":
        return setLoop(fix.stage, fix.from)(definition);
      case "set_group":
        return setGroup(fix.stage, fix.through)(definition);
      case "move_route":
        return moveRoute(fix.stage, fix.route, fix.before)(definition);
      case "remove_route":
        return removeRoute(fix.stage, fix.route)(definition);
      case "leave_lost_routes":
        return leaveLostRoutes(fix.stage)(definition);
      case "ask_timed_out":
        return updateStage(definition, fix.stage, (stage) => replaceCondition(stage, fix.from, fix.to));
      case "remove_source":
        return unplug(fix.stage, fix.port, fix.from)(definition);
      case "merge_ports":
        return mergePorts(fix.stage, fix.port, fix.other)(definition);
      case "make_ports_optional":
        return fix.ports.reduce(
          (current, uid) => updatePort(current, fix.stage, uid, (port) => ({ ...port, optional: true })),
          definition,
        );
    }
  };
}

function addField(definition: AppDefinition, fix: Extract<Fix, { kind: "add_field" }>): AppDefinition {
  const { id, type = "text", required, replaces } = fix;
  const field = {
    ...fieldSchema.parse({ id, label: stageName({ id }), type, ...(required && { required }) }),
    uid: newUid(),
  };
  const added = { ...definition, input_schema: [...definition.input_schema, field] };
  return replaces ? updateStage(added, replaces.stage, (stage) => withOtherField(stage, replaces.id, id)) : added;
}

function replaceValue(definition: AppDefinition, fix: Extract<Fix, { kind: "replace_value" }>): AppDefinition {
  const rewrite: ValueRewrite = (path, value) => (value === fix.from && sameJson(path, fix.path) ? fix.to : undefined);
  if (fix.stage) return updateStage(definition, fix.stage, (stage) => rewriteStageValues(stage, rewrite));
  return updateField(definition, fix.field ?? "", (field) => ({
    ...field,
    show_if: rewriteComparisons(field.show_if ?? "", rewrite),
  }));
}

function addColumn(
  definition: AppDefinition,
  fix: Extract<Fix, { kind: "add_column" | "retype_column" }>,
): AppDefinition {
  const extend = <T extends { columns?: Column[] }>(table: T): T => {
    const { columns = [] } = table;
    const index = columns.findIndex(({ name }) => name === fix.column.name);
    return { ...table, columns: index < 0 ? [...columns, fix.column] : columns.with(index, fix.column) };
  };
  if (!fix.stage)
    return updateField(definition, fix.source, (field) => (field.type === "file" ? extend(field) : field));
  return updateStage(definition, fix.stage, (stage) => ({
    ...stage,
    artifact_defs: updateByUid(stage.artifact_defs, fix.source, extend),
  }));
}

/** `from` and `to` are dotted names. A path that starts with the first starts with the second instead. */
function replacing(from: string, to: string): PathRewrite {
  const start = from.split(".");
  return (path) =>
    start.every((name, index) => path[index] === name) ? [...to.split("."), ...path.slice(start.length)] : undefined;
}
