import type { AppDefinition } from "../../../app/definition.ts";
import { readDefinition } from "../../../app/read-definition.ts";
import type { Port, StageType } from "../../../app/stage.ts";
import { isError, validate } from "../../../app/validate.ts";
import { stageOf, unwrap } from "../../testing/sample-app.ts";
import type { Gesture } from "../../update.ts";
import { inSteps } from "../keep-starters.ts";
import type { Link } from "../link.ts";
import { addStage } from "../stages.ts";

const ENRICHED = ["company", "contact", "news", { name: "fit", type: "number" }];

/** A valid App with a join, a review and a backward edge. Each part's uid is its id, or for a port `stage-port`. */
export const WRITTEN_PIPELINE = {
  name: "Outreach Pipeline",
  icon: "🎯",
  form_position: { x: 0, y: 160 },
  input_schema: [
    { uid: "icp", id: "icp", type: "textarea" },
    { uid: "target_count", id: "target_count", type: "number", default: 30 },
    { uid: "customers", id: "customers", type: "file", format: "csv", columns: ["company"] },
  ],
  stages: [
    {
      uid: "find",
      id: "find",
      name: "Find companies",
      position: { x: 0, y: 0 },
      goal: "Find {{target_count}} companies that match {{icp}}.",
      artifact_inputs: [],
      artifact_defs: [{ uid: "leads", id: "leads", format: "csv", columns: ["company", "website"] }],
    },
    {
      uid: "drop",
      id: "drop",
      name: "Drop customers",
      position: { x: 310, y: 60 },
      stage_type: "script",
      script_code: [
        "export default ({ artifacts: { leads, customers } }) => ({",
        "  fresh: leads.filter((lead) => customers.every((row) => row.company !== lead.company)),",
        "});",
      ].join("\n"),
      artifact_inputs: [
        { uid: "drop-leads", from: "find.leads" },
        { uid: "drop-customers", from: "input.customers" },
      ],
      artifact_defs: [{ uid: "fresh", id: "fresh", format: "csv", columns: ["company", "website"] }],
    },
    {
      uid: "enrich",
      id: "enrich",
      position: { x: 620, y: 86 },
      goal: "Research {{item.company}} and add a contact, recent news and a fit from 1 to 10.",
      for_each: { over: "fresh" },
      artifact_inputs: [{ uid: "enrich-fresh", from: "drop.fresh" }],
      artifact_defs: [{ uid: "enriched", id: "enriched", format: "csv", columns: ENRICHED }],
    },
    {
      uid: "review",
      id: "review",
      name: "Review leads",
      position: { x: 160, y: 390 },
      stage_type: "human",
      human_message: "Remove the rows you do not want to contact.",
      artifact_inputs: [{ uid: "review-enriched", from: "enrich.enriched" }],
    },
    {
      uid: "draft",
      id: "draft",
      name: "Draft emails",
      position: { x: 510, y: 416 },
      goal: "Write one short email for each approved lead.",
      artifact_inputs: [{ uid: "draft-enriched", from: "review.enriched", format: "csv", columns: ["news"] }],
      artifact_defs: [{ uid: "drafts", id: "drafts", format: "markdown" }],
    },
  ],
};

export function pipeline(): AppDefinition {
  return unwrap(readDefinition(WRITTEN_PIPELINE));
}

/** `link("find.leads", "draft")`, by uids. A part after a dot is an output or a port. */
export function link(from: string, to: string): Link {
  const [[node = "", output], [stage = "", port]] = [from.split("."), to.split(".")];
  return { outlet: { node, output }, inlet: { stage, port } };
}

/** A stage's ports, as `id: from`. */
export function portsOf(definition: AppDefinition, uid: string): Record<string, Port["from"]> {
  return Object.fromEntries(stageOf(definition, uid).artifact_inputs.map(({ id, from }) => [id, from]));
}

export function errorsIn(definition: AppDefinition): string[] {
  return validate(definition)
    .filter(isError)
    .map(({ message }) => message);
}

/** The pipeline after these gestures, each made as the editor makes it. */
export function edited(...gestures: Gesture[]): AppDefinition {
  return inSteps(...gestures)(pipeline());
}

export function add(type: StageType, uid = "new"): Gesture {
  return addStage({ uid, type, position: { x: 400, y: 700 } });
}
