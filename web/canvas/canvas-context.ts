import { useViewportStore } from "@xyflow/react";
import { type ComponentType, createContext } from "react";
import type { Link } from "../../shared/change/gestures/link.ts";
import type { SceneFrame } from "./scene.ts";

/** The controls that the editor puts inside nodes and edges. A canvas that only shows has none. */
interface EditingParts {
  /** Shows `children`, or a text box in their place while the note is being written. */
  NoteText: ComponentType<{ uid: string; children: string }>;
  /** Shows what a card says under its name, which is `children` until its stage is typed in. */
  CardSummary: ComponentType<{ nodeId: string; children: string }>;
  /** Shown in the middle of an edge that is hovered or selected. */
  EdgeTools: ComponentType<{ link: Link }>;
  /** Shown in the label of a faulty loop or group. */
  FrameProblem: ComponentType<{ frame: SceneFrame }>;
}

export const EditingPartsContext = createContext<EditingParts | null>(null);

const FAR_ZOOM = 0.35;

/** From this far out small print cannot be read, and hundreds of cards may be in view: only names are drawn. */
export function useIsFar(): boolean {
  return useViewportStore(({ transform }) => transform[2] < FAR_ZOOM);
}
