import type { ReactNode } from "react";
import { graphOf } from "../../shared/app/graph.ts";
import { childAppOf } from "../../shared/kinds/registry.ts";
import { summarizeStage } from "../kinds/registry.ts";
import { originalOf } from "./carried.tsx";
import { useDraft } from "./draft/draft-context.ts";

/** Follows a stage's text as it is typed. Through the scene, each keystroke would have React Flow go over every node. */
export function CardSummary({ nodeId, children }: { nodeId: string; children: string }): ReactNode {
  const stage = useDraft(({ content }) => graphOf(content).byUid.get(originalOf(nodeId)));
  return stage && !childAppOf(stage) ? summarizeStage(stage) : children;
}
