import { z } from "zod";
import { newUid } from "../../app/ids.ts";
import { ownForEach, routeSchema, type StageOf, stageBaseShape, stageName } from "../../app/stage.ts";
import { error, type Finding } from "../../app/validation/finding.ts";
import { LIMITS } from "../../limits.ts";
import { memoize } from "../../memoize.ts";
import { agentStageSchema } from "../agent/agent.ts";
import { DEFAULT_TRAITS, type ModelStage, type StageKind } from "../kind.ts";

type RouteStage = StageOf<"route">;

const { provider, model, fallback, temperature, max_cost_usd } = agentStageSchema.shape;

export const routeStageSchema = z.strictObject({
  ...stageBaseShape,
  stage_type: z.literal("route"),
  routes: z.array(routeSchema).max(LIMITS.routesInAStage).default([]),
  /** With one, a model chooses by the routes' descriptions. */
  goal: z.string().optional(),
  ...{ provider, model, fallback, temperature, max_cost_usd },
});

/** The artifact in which a model gives its choice. */
export const CHOICE = "choice";

/** The agent that makes a model's choice. The reason comes first, since a model that has given one chooses better. */
const chooser = memoize(({ routes, goal = "", ...stage }: RouteStage): ModelStage => {
  const listed = routes.map(
    (route) => `- ${route.id}: ${route.description?.trim() || stageName(route).replaceAll("{{", "\\{{")}`,
  );
  const properties = { reason: { type: "string" }, route: { enum: routes.map(({ id }) => id) } };
  const schema = { type: "object", properties, required: ["reason", "route"] };
  return {
    temperature: 0,
    ...stage,
    stage_type: "agent",
    goal: [goal, "", "Choose exactly one route, and give your reason in one sentence. The routes are:", ...listed].join(
      "\n",
    ),
    artifact_defs: [{ uid: stage.uid, id: CHOICE, format: "json", schema }],
    skills: [],
    connects: [],
  };
});

export const routeKind: StageKind<"route", typeof routeStageSchema> = {
  ...DEFAULT_TRAITS,
  schema: routeStageSchema,
  label: "Route",
  routes: ({ routes }) => routes,
  modelCall: (stage) => (stage.goal === undefined ? undefined : chooser(stage)),
  create: (bare) => ({
    ...bare,
    stage_type: "route",
    routes: [
      { uid: newUid(), id: "yes", when: "" },
      { uid: newUid(), id: "otherwise" },
    ],
  }),
  describe: ({ routes, goal }) =>
    `${goal === undefined ? "conditions choose" : "a model chooses"} one of the routes ${routes.map(({ id }) => id).join(", ")}.`,
  templateKeys: ["goal", "routes"],
  languageAt(_stage, path): "template" | "condition" | undefined {
    const key = path.at(-1);
    if (key === "when") return "condition";
    return key === "goal" || key === "description" ? "template" : undefined;
  },
  *validate(stage, { name }): Iterable<Finding> {
    const { routes, goal } = stage;
    if (routes.length === 0) yield error("no_routes", ["routes"], `${name} has no routes to choose from. Add one.`);
    if (goal?.trim() === "") yield error("missing_goal", ["goal"], `Say what the model is to decide in ${name}.`);
    for (const [index, route] of routes.entries()) {
      const [at, subject] = [["routes", index, "when"], `The route ${stageName(route)} of ${name}`];
      if (goal !== undefined && route.when?.trim()) {
        yield error(
          "needless_condition",
          at,
          `${subject} has a condition, but a model chooses. Describe the route instead.`,
        );
      } else if (goal === undefined && !route.when?.trim() && index < routes.length - 1) {
        const message = `${subject} has no condition, so the routes after it can never be taken. Give it one, or put it last.`;
        const fix =
          route.when === undefined ? ({ kind: "move_route", stage: stage.uid, route: route.uid } as const) : undefined;
        yield error("unreachable_route", at, message, { fix });
      }
    }
    if (stage.artifact_defs.length > 0) {
      const message = `${name} only chooses a route, and produces nothing. The stages on a route take what they need from earlier ones.`;
      yield error("needless_artifact", ["artifact_defs"], message);
    }
    if (ownForEach(stage)) {
      const message = `To choose a route for each item, ${name} needs the stages that each item goes through. Choose the last of them.`;
      yield error("needs_group", ["for_each"], message);
    }
  },
};
