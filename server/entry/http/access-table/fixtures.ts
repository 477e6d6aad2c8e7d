import type { Run } from "../../../../shared/run/run.ts";
import { agent, review, script, takes } from "../../../kernel/testing/stages.ts";
import type { Fixture, Scene } from "./scene.ts";
import { COLLEAGUES_DATA, OWNERS_DATA, PRIVATE_APP } from "./secrets.ts";

const FORM = [
  { id: "note", label: "Note", type: "text" },
  { id: "fail", label: "Fail", type: "boolean", default: false },
];
// Skipped without a note, so that a row which only starts a run waits for no sandbox.
const COPY = script("copy", "ctx.input.note", { run_if: "input.note" });
const CHECK = script(
  "check",
  "ctx.input.fail ? Promise.reject(new Error(ctx.input.note)) : 1",
  takes({ text: "copy.out" }),
);
const UNUSED = agent("write", { goal: "Reword {{input.note}}.", run_if: "false" });
const UNPACKED = {
  id: "pack",
  stage_type: "tool",
  tool: "json_object",
  arguments: { values: { text: "{{text}}" } },
  run_if: "false",
  artifact_defs: [{ id: "data", format: "json" }],
  ...takes({ text: "copy.out" }),
};

export const definition: Fixture<object> = ({ visibility }) => ({
  name: visibility === "private" ? PRIVATE_APP : "Shared plan",
  input_schema: FORM,
  stages: [COPY, CHECK, UNUSED, UNPACKED],
});

export async function saveShared(scene: Scene, saved: object): Promise<string> {
  const { owner, editor, colleague, visibility } = scene;
  const { id } = await scene.as("owner").call("POST", "/api/apps", saved);
  await owner.trpc.apps.setAccess.mutate({ id, visibility, editors: [editor.actor.email, colleague.actor.email] });
  return id;
}

export const app: Fixture = async (scene) => saveShared(scene, await scene.get(definition));

const completed: Fixture<Run> = async (scene) =>
  scene.as("owner").run(await scene.get(app), { input: { note: OWNERS_DATA } });

const failed: Fixture<Run> = async (scene) =>
  scene.as("colleague").run(await scene.get(app), { input: { note: COLLEAGUES_DATA, fail: true } });

const tested: Fixture<Run> = async (scene) =>
  scene.as("owner").run(await scene.get(app), { input: { note: OWNERS_DATA }, is_test: true });

/** It is of another App, whose gate shows the teammate one artifact of two. */
const waiting: Fixture<Run> = async (scene) => {
  const gate = review("look", { reviewers: [scene.teammate.actor.email], ...takes({ text: "open.out" }) });
  const stages = [COPY, script("open", "'For review'", takes({ text: "copy.out" })), gate];
  const id = await saveShared(scene, { name: "Reviewed plan", input_schema: FORM, stages });
  return scene.as("owner").run(id, { input: { note: OWNERS_DATA } });
};

function idIn(source: Fixture<Run>, pick: (run: Run) => { id: string } | undefined = (run) => run): Fixture {
  return async (scene) => {
    const made = await scene.get(source);
    const id = pick(made)?.id;
    if (!id) throw new Error(`The run lacks what a row needs: ${JSON.stringify(made)}`);
    return id;
  };
}

const copied = ({ artifacts }: Run): { id: string } | undefined =>
  artifacts.find(({ stage_id }) => stage_id === "copy");

export const run = idIn(completed);
export const artifact = idIn(completed, copied);
export const testRun = idIn(tested);
export const colleaguesRun = idIn(failed);
export const colleaguesArtifact = idIn(failed, copied);
export const waitingRun = idIn(waiting);
export const gate = idIn(waiting, ({ gates }) => gates[0]);
export const artifactBesideGate = idIn(waiting, copied);

/** The uid of the pinned artifact. */
export const pin: Fixture = async (scene) => {
  const { pins } = scene.owner.trpc;
  await pins.set.mutate({ id: await scene.get(run), stage_id: "copy" });
  return (await pins.list.query({ app_id: await scene.get(app) }))[0]?.def_uid ?? "";
};

/** Made before any row is tried, so that a list has something to give away. */
export const BACKDROP: Fixture[] = [run, testRun, colleaguesRun, gate, pin];
