import { expect, test } from "vitest";
import { startRig } from "../../kernel/testing/rig.ts";
import { script, takes } from "../../kernel/testing/stages.ts";
import { createUpload } from "../files/uploads.ts";

const { runner, server, user } = await startRig();

test("a run's input starts another with the same files, after their uploads are gone", async () => {
  const show = "({ rows: ctx.artifacts.rows, docs: ctx.artifacts.docs.map((file) => file.name) })";
  const app = await runner.save([script("show", show, takes({ rows: "input.rows", docs: "input.docs" }))], {
    input_schema: [
      { id: "note", type: "text", default: "cleared" },
      { id: "rows", type: "file", format: "csv", columns: [{ name: "n", type: "number" }, "city"] },
      { id: "docs", type: "file", multiple: true },
    ],
  });
  const upload = async (name: string, text: string) =>
    (await createUpload(server.db, user.actor.id, { name, bytes: Buffer.from(text) })).id;
  const rows = await upload("rows.csv", "n;city\n1,5;Köln\n");
  const docs = [await upload("a.txt", "a"), await upload("b.txt", "b")];
  const first = await runner.run(app, { input: { note: "", rows, docs } });
  expect((await user.trpc.runs.inputOf.mutate({ id: first.id })).input).toEqual({ note: "", rows, docs });

  await server.db.deleteFrom("uploads").execute();
  const { input } = await user.trpc.runs.inputOf.mutate({ id: first.id });
  expect(await runner.output(await runner.run(app, { input }), "show")).toEqual({
    rows: [{ n: 1.5, city: "Köln" }],
    docs: ["a.txt", "b.txt"],
  });
});
