import { newUid } from "../../app/ids.ts";
import { toolCallOf } from "../../kinds/registry.ts";
import { findDataTool } from "../../kinds/tool/data-tools.ts";
import { type Gesture, updateStage } from "../update.ts";

/** With no lists of its own, a tool stage may call any tool. A data tool starts afresh, with the artifact it needs. */
export function chooseTool(stageUid: string, name: string): Gesture {
  return (definition) =>
    updateStage(definition, stageUid, (found) => {
      const stage = toolCallOf(found);
      if (!stage || stage.tool === name) return found;
      const { skills: _skills, connects: _connects, tools: _tools, ...rest } = stage;
      const produces = findDataTool(name)?.produces;
      if (!produces) return { ...rest, tool: name };
      const [{ uid, id, title } = { uid: newUid(), id: produces.id, title: undefined }] = stage.artifact_defs;
      const artifact = { uid, id, ...(title && { title }), format: produces.format };
      return { ...rest, tool: name, arguments: {}, artifact_defs: [artifact] };
    });
}
