import type { Edge, Node } from "@xyflow/react";
import type { Format } from "../../shared/app/data-type.ts";
import type { Frame } from "../../shared/app/frames.ts";
import type { Problem } from "../../shared/app/problem.ts";
import type { Inlet, Link, Outlet, Verdict } from "../../shared/change/gestures/link.ts";
import type { PresetName } from "../../shared/kinds/tool/data-tools.ts";
import type { StageStatus } from "../../shared/run/run.ts";
import type { RunView } from "../../shared/run/run-view.ts";
import type { NodeKind } from "../kinds/registry.ts";
import type { Tone } from "../ui/tone.ts";

/** Another editor who has a node selected. */
export type Visitor = { name: string; color: string; typing: boolean };

/** The end of an edge that stays put while the other is dragged. */
export type Anchor = { outlet: Outlet; isLifted?: boolean } | { inlet: Inlet };

/** Everything that is drawn over a definition. Editing and run monitoring differ only in the marks they pass. */
export interface Marks {
  problems?: readonly Problem[];
  run?: RunView;
  /** Uids of artifacts. */
  pinned?: ReadonlySet<string>;
  /** By node uid. */
  visitors?: ReadonlyMap<string, Visitor>;
  wiring?: Anchor;
  /** The id of the edge that a dragged stage would be put on. */
  aimed?: string;
  /** By id, for the stages that run another App. */
  appNames?: ReadonlyMap<string, string>;
}

/** How something differs between two versions. */
export type Difference = "added" | "changed" | "removed";

export type Row = {
  uid: string;
  id: string;
  format?: Format;
  /** It is a route's exit, and `id` is the route's name. In a run it is `taken`, or `passed` over. */
  exit?: { when: string; state?: "taken" | "passed" };
  /** How many sources a port merges, if several. */
  sources?: number;
  unplugged?: boolean;
  pinned?: boolean;
  /** The earlier of two versions had it. */
  removed?: boolean;
  verdict?: Verdict;
};

export type RunMark = { status: StageStatus; label: string; hasFailedItems?: boolean };

/** A stage or the form. Plain values only, so that two records can be compared. */
export type Card = {
  kind: NodeKind;
  tool?: PresetName;
  title: string;
  summary: string;
  /** The form's fields that are not files. */
  chips: string[];
  traits: ("each" | "if")[];
  inputs: Row[];
  outputs: Row[];
  /** It has an `after` edge coming in, or going out. */
  waits: boolean;
  awaited: boolean;
  problems?: { count: number; severity: Problem["severity"] };
  run?: RunMark;
  difference?: { kind: Difference; count: number };
  visitor?: Visitor;
  /** About dropping the dragged edge on the card as a whole. */
  verdict?: Verdict;
};

export type Wire = {
  link: Link;
  /** Absent on an `after` edge. */
  format?: Format;
  /** The columns or properties that it carries. */
  contents: string[];
  /** The name of the route whose exit it leaves. */
  route?: string;
  /** When it brings nothing. */
  caveat?: string;
  /** An edge is `taken` when a run went down its route. */
  state: "plain" | "taken" | "faulty" | "unreached" | "aimed" | "unchanged" | Difference;
  rows?: number;
  /** From each end to the top and the bottom of its card, which a backward edge has to go round. */
  clearance: Record<"source" | "target", { above: number; below: number }>;
};

/** A loop or a group. Where it lies follows from its cards, so it is no node. */
export type SceneFrame = {
  id: string;
  kind: Frame["kind"];
  /** Uids, as are `members`. */
  owner: string;
  first: string;
  last: string;
  members: string[];
  /** Ids of the frames within it, and of those that it only crosses. */
  holds: string[];
  crosses: string[];
  /** The two lines of its label, and what it spans for those who cannot see it. */
  title: string;
  detail: string;
  span: string;
  isFaulty?: boolean;
  run?: RunMark;
  difference?: Difference;
  selected?: boolean;
};

export type CardNode = Node<Card, "card">;
export type NoteNode = Node<{ text: string; visitor?: Visitor }, "note">;
/** Holds the place of what is drawn outside React Flow. */
export type RoomNode = Node<Record<string, never>, "room">;
export type SceneNode = CardNode | NoteNode | RoomNode;
export type SceneEdge = Edge<Wire, "wire"> & { data: Wire };

export interface Scene {
  nodes: SceneNode[];
  edges: SceneEdge[];
  /** Each after those that it holds or crosses. */
  frames: SceneFrame[];
}

export const DIFFERENCE_LOOKS: Record<Difference, { sign: string; tone: Tone; color: string }> = {
  added: { sign: "+", tone: "success", color: "light-dark(#16a34a, #4ade80)" },
  changed: { sign: "~", tone: "warning", color: "light-dark(#d97706, #fbbf24)" },
  removed: { sign: "−", tone: "danger", color: "light-dark(#dc2626, #f87171)" },
};

export function isDifference(state: string): state is Difference {
  return Object.hasOwn(DIFFERENCE_LOOKS, state);
}
