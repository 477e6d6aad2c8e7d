import { Runner } from "../../../../kernel/testing/runner.ts";
import { review, script } from "../../../../kernel/testing/stages.ts";
import { pdf } from "../../../../platform/content/testing/office-files.ts";
import { uploadFile } from "../../testing/upload-file.ts";
import { ITS_MAKER } from "../access.ts";
import type { Rows } from "../row.ts";
import type { Fixture } from "../scene.ts";

const source: Fixture = async ({ owner, teammate }) => {
  const runner = new Runner(owner);
  const rows = script("rows", "[{ n: 1 }]", {
    for_each: { over: "files", keep_columns: ["source_file"] },
    artifact_defs: [{ id: "out", format: "csv" }],
  });
  const input_schema = [{ id: "files", type: "file", multiple: true }];
  const appId = await runner.save([rows, review("check", { reviewers: [teammate.actor.email] })], { input_schema });
  const run = await runner.run(appId, { input: { files: [await uploadFile(owner, "a.pdf", pdf(["One page"]))] } });
  return (await owner.trpc.gates.get.query({ id: run.id, gate: run.gates[0]?.id ?? "" })).sources[0]?.id ?? "";
};

export const rows: Rows = {
  "GET /api/artifacts/:id/pages/:page": [
    { ...ITS_MAKER, teammate: 200 },
    { id: source, page: "1" },
  ],
};
