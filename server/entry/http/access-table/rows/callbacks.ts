import { expect } from "vitest";
import { script } from "../../../../kernel/testing/stages.ts";
import { ANYONE, everyone } from "../access.ts";
import { run } from "../fixtures.ts";
import type { Rows } from "../row.ts";
import type { Fixture } from "../scene.ts";

const token: Fixture = async (scene) => {
  const owner = scene.as("owner");
  const stages = [script("ask", "ctx.callbacks.hold"), { id: "hold", stage_type: "wait", callback: true }];
  const started = await owner.start(await owner.save(stages));
  await expect.poll(async () => (await owner.read(started)).artifacts.length).toBe(1);
  return String(await owner.output(await owner.read(started), "ask")).replace(/.*\//, "");
};

export const rows: Rows = {
  "GET /api/callbacks/:token": [ANYONE, { token }],
  "POST /api/callbacks/:token": [ANYONE, { token }],
  "PUT /api/callbacks/:token": [ANYONE, { token }],
  "POST /api/callbacks/:token, by the run's id": [everyone(404), { token: run }],
};
