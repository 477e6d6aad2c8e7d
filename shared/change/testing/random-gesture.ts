import fc from "fast-check";
import type { AppDefinition } from "../../app/definition.ts";
import { deriveId, newUid } from "../../app/ids.ts";
import { outputsOf } from "../../app/port-types.ts";
import { type Stage, sourcesOf } from "../../app/stage.ts";
import { structuralDamage } from "../../app/validation/identity.ts";
import { routesOf } from "../../kinds/registry.ts";
import { follow, setSources } from "../gestures/connect.ts";
import { drawEdge } from "../gestures/draw-edge.ts";
import { setGroup, setLoop, takeChangeRequests } from "../gestures/flow.ts";
import { exitsOf, outletsOf } from "../gestures/link.ts";
import { removeNodes } from "../gestures/nodes.ts";
import { addRoute, chooseRoutesBy, moveRoute, nameRoute, removeRoute, updateRoute } from "../gestures/routes.ts";
import { addStage } from "../gestures/stages.ts";
import { setWaiting } from "../gestures/waits.ts";
import { link, unlink } from "../links.ts";
import { renameArtifact, renameField, renamePort, renameStage } from "../rename.ts";
import { type Gesture, updateStage } from "../update.ts";
import { addAgent, addPort, dropStage, editGoal, setStage } from "./sample-app.ts";

interface Choice {
  app: AppDefinition;
  stage: Stage;
  other: Stage;
  /** From a short list, so that editors often pick the same id. */
  word: string;
  number: number;
}

const WORDS = ["alpha", "beta", "constructor"];

function pick<T>(items: readonly T[], number: number): T | undefined {
  return items[number % items.length];
}

function freeId(word: string, parts: readonly { id: string }[]): string {
  return deriveId(
    word,
    parts.map(({ id }) => id),
  );
}

function moveToFront<T>(items: T[], number: number): T[] {
  const index = number % items.length;
  return [...items.slice(index, index + 1), ...items.toSpliced(index, 1)];
}

/** A stage of a kind that the sample App lacks is added where an edit needs one. */
function withKind(type: "route" | "wait", edit: (choice: Choice) => AppDefinition): (choice: Choice) => AppDefinition {
  return (choice) => {
    const { app, other, number } = choice;
    const stage = app.stages.find(({ stage_type }) => stage_type === type);
    if (stage) return edit({ ...choice, stage });
    const uid = newUid();
    return follow({ node: other.uid }, uid)(addStage({ uid, type, position: { x: number, y: 300 } })(app));
  };
}

function routeOf({ stage, number }: Choice): string {
  return pick(routesOf(stage), number)?.uid ?? "";
}

const WAITS = [{ wait_ms: 1000 }, { until: "{{region}}" }, { callback: true }, { callback: true, wait_ms: 1000 }];

const FLOW_EDITS = {
  draw: ({ app, stage, other, number }) => {
    const outlet = pick([...outletsOf(app, other.uid), ...exitsOf(app, other.uid)], number);
    const port = pick(stage.artifact_inputs, number)?.uid;
    return outlet ? drawEdge({ outlet, inlet: { stage: stage.uid, port: outlet.output && port } })(app) : app;
  },
  merge: ({ app, stage, other }) => {
    const [port, from] = [stage.artifact_inputs[0], outputsOf(app, other)[0]];
    return port && from
      ? setSources(stage.uid, port.uid, [`${other.id}.${from.id}`, ...sourcesOf(port).filter(Boolean)])(app)
      : app;
  },
  loop: ({ app, stage, other, number }) =>
    (number % 3 === 0 ? takeChangeRequests(stage.uid) : setLoop(stage.uid, number % 3 === 1 ? other.uid : undefined))(
      app,
    ),
  group: ({ app, stage, other, number }) => {
    const over = stage.artifact_inputs[0]?.id;
    const looped = over ? setStage(stage.uid, { for_each: { over } })(app) : app;
    return setGroup(stage.uid, number % 3 ? other.uid : undefined)(looped);
  },
  deleteStage: ({ app, stage }) => (app.stages.length > 1 ? removeNodes(new Set([stage.uid]))(app) : app),
  routes: withKind("route", (choice) => {
    const { app, stage, word, number } = choice;
    const edits = [
      addRoute(stage.uid, newUid()),
      nameRoute(stage.uid, routeOf(choice), word),
      updateRoute(stage.uid, routeOf(choice), { when: `region == "${word}"` }),
      moveRoute(stage.uid, routeOf(choice), routesOf(stage)[0]?.uid),
      removeRoute(stage.uid, routeOf(choice)),
      chooseRoutesBy(stage.uid, number % 2 ? "model" : "conditions"),
      nameRoute(stage.uid, routeOf(choice), `${word} 2`),
    ];
    return pick(edits, number)?.(app) ?? app;
  }),
  exit: withKind("route", (choice) => {
    const { app, stage, other } = choice;
    return drawEdge({ outlet: { node: stage.uid, route: routeOf(choice) }, inlet: { stage: other.uid } })(app);
  }),
  waiting: withKind("wait", ({ app, stage, number }) => setWaiting(stage.uid, pick(WAITS, number) ?? {})(app)),
} satisfies Record<string, (choice: Choice) => AppDefinition>;

const EDITS = {
  ...FLOW_EDITS,
  type: ({ app, stage, word, number }) =>
    stage.stage_type === "agent"
      ? editGoal(stage.uid, (goal) => [...goal].toSpliced(number, number % 3, word, "🙂\n").join(""))(app)
      : app,
  move: ({ app, stage, number }) => setStage(stage.uid, { position: { x: number, y: 0 } })(app),
  limit: ({ app, stage, number }) => setStage(stage.uid, { retries: number % 3 || undefined })(app),
  addStage: ({ app, word }) => addAgent(newUid(), freeId(word, app.stages), "Use {{region}}.")(app),
  removeStage: ({ app, stage }) => (app.stages.length > 1 ? unlink(dropStage(stage.uid)(link(app))) : app),
  retype: ({ app, stage: { uid, id, position, artifact_inputs, artifact_defs }, word }) => {
    const shared = { uid, id, position, artifact_inputs, artifact_defs };
    return unlink(updateStage(link(app), uid, () => ({ ...shared, stage_type: "agent", goal: word })));
  },
  connect: ({ app, stage, other, number }) => {
    const output = pick(outputsOf(app, other), number);
    if (!output) return app;
    const id = freeId(output.id, stage.artifact_inputs);
    return addPort(stage.uid, { uid: newUid(), id, from: `${other.id}.${output.id}` })(app);
  },
  disconnect: ({ app, stage }) =>
    unlink(
      updateStage(link(app), stage.uid, (linked) => ({ ...linked, artifact_inputs: linked.artifact_inputs.slice(1) })),
    ),
  wait: ({ app, stage, other }) =>
    setStage(stage.uid, { after: [...new Set([...(stage.after ?? []), other.id])] })(app),
  addColumn: ({ app, stage, word }) => {
    const withColumn = stage.artifact_defs.map((artifact) => {
      const others = (artifact.columns ?? []).filter(({ name }) => name !== word);
      return { ...artifact, columns: [...others, { name: word }] };
    });
    return setStage(stage.uid, { artifact_defs: withColumn })(app);
  },
  renameStage: ({ app, stage, word }) => renameStage(app, stage.uid, freeId(word, app.stages)),
  renameField: ({ app, word, number }) =>
    renameField(app, pick(app.input_schema, number)?.uid ?? "", freeId(word, app.input_schema)),
  renameArtifact: ({ app, stage, word }) =>
    renameArtifact(app, stage.uid, stage.artifact_defs[0]?.uid ?? "", freeId(word, outputsOf(app, stage))),
  renamePort: ({ app, stage, word }) =>
    renamePort(app, stage.uid, stage.artifact_inputs[0]?.uid ?? "", freeId(word, stage.artifact_inputs)),
  addField: ({ app, word, number }) => {
    const field = { uid: newUid(), id: freeId(word, app.input_schema), type: "text" } as const;
    return { ...app, input_schema: app.input_schema.toSpliced(number % 4, 0, field) };
  },
  reorder: ({ app, number }) => ({
    ...app,
    input_schema: moveToFront(app.input_schema, number),
    stages: moveToFront(app.stages, number),
  }),
  note: ({ app, word, number }) => ({
    ...app,
    notes: [...app.notes.slice(number % 2), { uid: newUid(), text: word, position: { x: number, y: number } }],
  }),
  example: ({ app, stage, word, number }) => {
    const output = pick(outputsOf(app, stage), number);
    const checks = output
      ? [{ uid: newUid(), artifact: `${stage.id}.${output.id}`, kind: "contains", value: word } as const]
      : [];
    const input = { [pick(app.input_schema, number)?.id ?? word]: word };
    const kept = app.examples.slice(number % 2);
    return { ...app, examples: [...kept, { uid: newUid(), id: freeId(word, kept), input, checks }] };
  },
  describe: ({ app, word, number }) => ({
    ...app,
    name: word,
    description: number % 2 ? word : undefined,
    tags: [...new Set([...app.tags.slice(number % 2), word])],
  }),
} satisfies Record<string, (choice: Choice) => AppDefinition>;

/** Any edit that an editor can make. One that would damage the App it meets does nothing. */
export const randomGesture: fc.Arbitrary<Gesture> = fc
  .record({
    edit: fc.constantFrom(...Object.entries(EDITS)),
    stage: fc.nat(9),
    other: fc.nat(9),
    word: fc.constantFrom(...WORDS),
    number: fc.nat(40),
  })
  .map(({ edit: [name, edit], ...picks }) => {
    const gesture: Gesture = (app) => {
      const [stage, other] = [pick(app.stages, picks.stage), pick(app.stages, picks.other)];
      const edited = stage && other ? edit({ ...picks, app, stage, other }) : app;
      return structuralDamage(edited).length === 0 ? edited : app;
    };
    return Object.assign(gesture, { [fc.toStringMethod]: () => `${name}(${Object.values(picks)})` });
  });

/** Several in a row. */
export const randomGestures: fc.Arbitrary<Gesture[]> = fc.array(randomGesture, { maxLength: 8 });

export function perform(definition: AppDefinition, gestures: Gesture[]): AppDefinition {
  return gestures.reduce((current, gesture) => gesture(current), definition);
}
