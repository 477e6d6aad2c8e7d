import { type Access, ITS_MAKER, MEMBERS, NOBODY } from "../access.ts";
import { artifactBesideGate, gate, waitingRun } from "../fixtures.ts";
import type { Rows } from "../row.ts";
import type { Fixture } from "../scene.ts";

const RUNNER_AND_REVIEWER: Access = { ...ITS_MAKER, teammate: 200 };

const shown: Fixture = async (scene) => {
  const place = { id: await scene.get(waitingRun), gate: await scene.get(gate) };
  return (await scene.owner.trpc.gates.get.query(place)).ports[0]?.artifact.id ?? "";
};

const justTheGate: Fixture<string[]> = async (scene) => [await scene.get(gate)];

const reviewer: Fixture<string[]> = (scene) => [scene.teammate.actor.email];

export const rows: Rows = {
  "gates.pending": [MEMBERS, {}],
  "gates.get": [RUNNER_AND_REVIEWER, { id: waitingRun, gate }],
  "gates.answer": [
    { ...NOBODY, owner: 403, teammate: 200 },
    { id: waitingRun, gate, action: "approved" },
  ],
  "reviewers.get": [RUNNER_AND_REVIEWER, { id: waitingRun, gate }],
  "reviewers.passOn": [RUNNER_AND_REVIEWER, { id: waitingRun, gate, to: reviewer }],
  "gates.similar": [RUNNER_AND_REVIEWER, { id: waitingRun, gate }],
  "gates.answerSimilar": [
    { ...NOBODY, owner: 403, teammate: 200 },
    { id: waitingRun, gate, gates: justTheGate, action: "approved" },
  ],
  "GET /api/artifacts/:id/download, wired into a gate": [RUNNER_AND_REVIEWER, { id: shown }],
  "GET /api/artifacts/:id/download, not wired into the gate": [ITS_MAKER, { id: artifactBesideGate }],
  "runs.artifacts, of a run that has a reviewer": [ITS_MAKER, { id: waitingRun }],
};
