import { zipSync } from "fflate";
import iconv from "iconv-lite";
import { describe, expect, test } from "vitest";
import { LIMITS } from "../../../shared/limits.ts";
import { startRig } from "../../kernel/testing/rig.ts";
import { agent, script } from "../../kernel/testing/stages.ts";
import { readOffThread } from "../../platform/content/reading/read-off-thread.ts";

const { runner, model, user } = await startRig();

/** Too short to show its code page: in the Central European one, it is Muńoz. */
const NAME = iconv.encode("name\r\nMuñoz\r\n", "windows-1252");

async function upload(name: string, bytes: Uint8Array): Promise<string> {
  const body = new FormData();
  body.append("file", new Blob([Buffer.from(bytes)]), name);
  const response = await user.fetch("/api/files", { method: "POST", body, headers: { "accept-language": "es-ES" } });
  return (await response.json()).id;
}

async function runOn(field: object, docs: unknown, stage: Record<string, unknown>) {
  const app = await runner.save([stage], { input_schema: [{ id: "docs", type: "file", required: true, ...field }] });
  return runner.run(app, { input: { docs } });
}

describe("an upload is read in its sender's language", () => {
  test("in a preview, also after a correction", async () => {
    const { id } = await user.trpc.files.correct.mutate({
      id: await upload("a.csv", NAME),
      reading: { header_row: 1 },
    });
    expect((await user.trpc.files.preview.mutate({ id })).found?.table.rows).toEqual([["Muñoz"]]);
  });

  test("among many files, and in a zip of them", async () => {
    const ids = [await upload("a.csv", NAME), await upload("more.zip", zipSync({ "b.csv": NAME }))];
    const run = await runOn({ format: "csv", multiple: true }, ids, script("all", "ctx.artifacts.docs.flat()"));
    expect(await runner.output(run, "all")).toEqual([{ name: "Muñoz" }, { name: "Muñoz" }]);
  });

  test.each(["csv", "markdown", "file"])("by a model, from a %s field", async (format) => {
    model.script(["Done."]);
    await runOn({ format }, await upload("a.csv", NAME), agent("all"));
    expect(model.requests.at(-1)?.prompt).toContain("Muñoz");
  });

  test("for an import", async () => {
    expect(await user.trpc.files.text.query({ id: await upload("a.csv", NAME) })).toEqual({
      text: "name\r\nMuñoz\r\n",
    });
  });

  test("in a skill's folder", async () => {
    const skill = iconv.encode("---\nname: a\ndescription: b\n---\nGreet them.", "utf-16");
    const folder = zipSync({ "a/SKILL.md": skill, "a/names.csv": NAME, "a/logo.png": NAME, "__MACOSX/a/._b.md": NAME });
    expect(await user.trpc.skills.readFiles.mutate({ upload_ids: [await upload("a.skill", folder)] })).toMatchObject({
      instructions: "Greet them.",
      references: [{ path: "names.csv", text: "name\r\nMuñoz\r\n" }],
    });
  });
});

test.each(["utf-8", "utf-16", "utf-16be"])("one row too many in %s is refused, uploaded or not", async (encoding) => {
  const bytes = iconv.encode(`a\r${"1\r".repeat(LIMITS.tableRows + 1)}`, encoding);
  const issues = [{ message: expect.stringMatching(/more than 1,000,000 rows/) }];
  expect(await user.trpc.files.preview.mutate({ id: await upload("a.csv", bytes) })).toMatchObject({
    issues,
    found: null,
  });
  expect(await readOffThread({ bytes, type: { format: "csv" }, reading: {} })).toMatchObject({ issues });
});

test("a table comes back from a thread cell for cell", async () => {
  const rows = Array.from({ length: 30_000 }, (_, index) => [`${index}`, 'é "a",\r\nb']);
  const bytes = Buffer.from(`n,note\n${rows.map(([n]) => `${n},"é ""a"",\r\nb"\n`).join("")}`);
  const read = await readOffThread({ bytes, type: { format: "csv" }, reading: {} });
  expect(read.kind === "table" && read.found.table).toEqual({ columns: ["n", "note"], rows });
});
