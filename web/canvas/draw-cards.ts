import { routeInWords } from "../../shared/app/condition-words.ts";
import { typeOf } from "../../shared/app/data-type.ts";
import type { AppDefinition } from "../../shared/app/definition.ts";
import { graphOf } from "../../shared/app/graph.ts";
import type { Position } from "../../shared/app/ids.ts";
import { outputsOf, portType } from "../../shared/app/port-types.ts";
import type { Problem } from "../../shared/app/problem.ts";
import { ownForEach, type Route, type Stage, sourcesOf, stageName } from "../../shared/app/stage.ts";
import { goesBack, judgeDrawn } from "../../shared/change/gestures/draw-edge.ts";
import {
  FORM_UID,
  fileFieldsOf,
  type Inlet,
  judgeLink,
  type Outlet,
  outletOf,
  type Verdict,
} from "../../shared/change/gestures/link.ts";
import { routesOf, toolCallOf } from "../../shared/kinds/registry.ts";
import { dataToolOf, ownArguments, presetOf } from "../../shared/kinds/tool/data-tools.ts";
import { storeArguments, storeToolOf } from "../../shared/kinds/tool/store/store-tools.ts";
import { opening } from "../kinds/card.ts";
import { cardOf, lookOf } from "../kinds/registry.ts";
import { formatCount } from "../ui/quantities.ts";
import { CARD, cardHandles, cardHeight } from "./card-geometry.ts";
import { markExit, markStage } from "./run-marks.ts";
import type { Card, CardNode, Marks, Row } from "./scene.ts";

/** The form, then the stages in the order in which they run, which is also the order of the Tab key. */
export function drawCards(definition: AppDefinition, marks: Marks): CardNode[] {
  const { order, edges } = graphOf(definition);
  const awaited = new Set(edges.flatMap((edge) => (edge.kind === "after" && !edge.route ? [edge.source.uid] : [])));
  const problems = countProblems(marks.problems ?? []);
  const place = (uid: string, position: Position, card: Omit<Card, "awaited">): CardNode =>
    toNode(uid, position, {
      ...card,
      awaited: awaited.has(uid),
      problems: problems.get(uid),
      visitor: marks.visitors?.get(uid),
    });
  return [
    place(FORM_UID, definition.form_position, formCard(definition, marks)),
    ...order.map((stage) => place(stage.uid, stage.position, stageCard(definition, stage, marks))),
  ];
}

/** The card of a stage that was only typed in or moved. */
export function retouchCard(node: CardNode, stage: Stage, marks: Marks): CardNode {
  return toNode(node.id, stage.position, { ...node.data, summary: summarizeStage(stage, marks.appNames) });
}

function formCard(definition: AppDefinition, marks: Marks): Omit<Card, "awaited"> {
  return {
    kind: "form",
    title: lookOf("form").label,
    summary: countFiles(definition),
    chips: definition.input_schema.filter(({ type }) => type !== "file").map(({ id }) => id),
    traits: [],
    waits: false,
    inputs: [],
    outputs: fileFieldsOf(definition).map((field) => ({
      uid: field.uid,
      id: field.id,
      format: typeOf(field).format,
      verdict: judgeOutlet(definition, marks, { node: FORM_UID, output: field.uid }),
    })),
  };
}

/** Shown when the form has only file fields, or none. */
function countFiles({ input_schema }: AppDefinition): string {
  if (input_schema.some((field) => field.type === "file" && field.multiple)) return "Many files";
  return input_schema.length > 0 ? formatCount(input_schema.length, "file") : "No fields yet.";
}

function stageCard(definition: AppDefinition, stage: Stage, marks: Marks): Omit<Card, "awaited"> {
  return {
    kind: stage.stage_type,
    tool: presetOf(stage),
    title: stageName(stage),
    summary: summarizeStage(stage, marks.appNames),
    chips: [],
    traits: [...(ownForEach(stage) ? ["each" as const] : []), ...(stage.run_if?.trim() ? ["if" as const] : [])],
    waits: Boolean(stage.after?.length),
    inputs: stage.artifact_inputs.map((port) => ({
      uid: port.uid,
      id: port.id,
      format: portType(definition, port)?.format,
      sources: sourcesOf(port).length > 1 ? sourcesOf(port).length : undefined,
      unplugged: !sourcesOf(port).some((from) => outletOf(definition, from)),
      verdict: judgeInlet(definition, marks, { stage: stage.uid, port: port.uid }),
    })),
    outputs: [
      ...outputsOf(definition, stage).map(({ uid, id, format }) => ({
        uid,
        id,
        format,
        pinned: marks.pinned?.has(uid),
        verdict: judgeOutlet(definition, marks, { node: stage.uid, output: uid }),
      })),
      ...routesOf(stage).map((route) => exitRow(stage, route, marks)),
    ],
    run: marks.run && markStage(marks.run, stage),
    verdict: judgeInlet(definition, marks, { stage: stage.uid }),
  };
}

function exitRow(stage: Stage, route: Route, { run }: Marks): Row {
  return {
    uid: route.uid,
    id: stageName(route),
    exit: { when: opening(routeInWords(stage, route)), state: run && markExit(run, stage, route) },
  };
}

function judgeInlet(definition: AppDefinition, { wiring }: Marks, inlet: Inlet): Verdict | undefined {
  if (!wiring || !("outlet" in wiring) || wiring.outlet.node === inlet.stage) return undefined;
  const link = { outlet: wiring.outlet, inlet };
  if (inlet.port !== undefined && (link.outlet.output === undefined || goesBack(definition, link))) return undefined;
  return (wiring.isLifted ? judgeLink : judgeDrawn)(definition, link);
}

function judgeOutlet(definition: AppDefinition, { wiring }: Marks, outlet: Outlet): Verdict | undefined {
  if (!wiring || !("inlet" in wiring) || wiring.inlet.port === undefined) return undefined;
  return wiring.inlet.stage === outlet.node
    ? undefined
    : judgeDrawn(definition, { outlet, inlet: wiring.inlet, isFromPort: true });
}

function countProblems(problems: readonly Problem[]): Map<string, Card["problems"]> {
  const counts = new Map<string, Card["problems"]>();
  for (const { place, severity } of problems) {
    const uid = place.stage ?? (place.field && FORM_UID);
    if (!uid) continue;
    const before = counts.get(uid);
    counts.set(uid, { count: (before?.count ?? 0) + 1, severity: before?.severity === "error" ? "error" : severity });
  }
  return counts;
}

export function toNode(id: string, position: Position, card: Card): CardNode {
  const size = { width: CARD.width, height: cardHeight(card) };
  const taken = card.outputs.flatMap(({ id, exit }) => (exit?.state === "taken" ? `took the route ${id}` : []));
  const facts = [
    card.run?.label,
    ...taken,
    card.difference?.kind,
    card.problems && formatCount(card.problems.count, "problem"),
  ];
  return {
    id,
    type: "card",
    position,
    ...size,
    measured: size,
    handles: cardHandles(card),
    ariaLabel: [card.title, ...facts].filter(Boolean).join(", "),
    domAttributes: { "aria-roledescription": card.kind === "form" ? "form" : `${lookOf(card.kind).label} stage` },
    data: card,
  };
}

/** A data tool is summed up here, since its kind's card would bring every table operation to every page. */
export function summarizeStage(stage: Stage, appNames?: ReadonlyMap<string, string>): string {
  const call = toolCallOf(stage);
  const store = storeToolOf(stage);
  if (call && store) {
    const { table, condition } = storeArguments(call);
    const where = condition.trim() && ` where ${condition}`;
    return table ? opening(`${store.action} ${appNames?.get(table) ?? "a stored table"}${where}`) : "Needs a table.";
  }
  const settings = dataToolOf(stage)?.settings;
  if (!call || !settings) return cardOf(stage).summarize(stage, appNames);
  const args = settings.arguments.safeParse(ownArguments(call));
  const gap = args.success ? settings.gap(args.data) : "its settings mended";
  return opening(gap ? `Needs ${gap}.` : settings.summary(args.data).replace(/\bitem\./g, "")) || "No tool chosen yet.";
}
