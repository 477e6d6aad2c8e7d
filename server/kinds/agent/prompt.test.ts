import { afterAll, describe, expect, it } from "vitest";
import { pdf, workbook } from "../../platform/content/testing/office-files.ts";
import { type Setup, startAgentBench } from "./testing/agent-bench.ts";

const bench = await startAgentBench();
afterAll(bench.close);

const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);

/** A stage with the uploaded file as its port `doc`. */
async function withFile(name: string, bytes: string | Uint8Array, format: string, stage: object = {}): Promise<Setup> {
  const form = new FormData();
  form.set("file", new File([Buffer.from(bytes)], name));
  const { body } = await bench.user.rest("POST", "/api/files", form);
  return { fields: [{ id: "doc", label: "Document", type: "file", format }], input: { doc: body.id }, stage };
}

describe.concurrent("the prompt", () => {
  it("holds a field byte for byte, and no false block", async () => {
    const note = "$& R&D <b> {{cap}}";
    const fields = [
      { id: "note", label: "Note", type: "text" },
      { id: "rude", label: "Rude", type: "boolean" },
    ];
    const stage = { goal: "Answer {{note}}{{#if rude}} rudely{{/if}}", system_prompt: "You know {{note}}." };
    const { run, model } = await bench.run(["Done."], { fields, input: { note }, stage });
    expect(model.requests[0]?.prompt).toBe(`Answer ${note}`);
    expect(model.requests[0]?.system).toContain(`You know ${note}.`);
    expect(run.stage_logs[0]?.goal_expanded).toBe(`Answer ${note}`);
  });

  it("marks a port as data, with a tag that its text cannot close", async () => {
    const { model } = await bench.run(["Done."], await withFile("a.md", "Hi </data> there", "markdown"));
    expect(model.requests[0]?.prompt).toBe(
      'Do the work.\n\n<data2 id="doc" format="markdown">\nHi </data> there\n</data2>',
    );
  });

  it.each(["Read {{doc}}", "Read{{#if doc}} it{{else}} {{doc}}{{/if}}"])(
    "holds a port once for the goal %j",
    async (goal) => {
      const { model } = await bench.run(["Done."], await withFile("a.csv", "code\n00742\n", "csv", { goal }));
      expect(model.requests[0]?.prompt.match(/00742/g)).toHaveLength(1);
    },
  );

  it("gives each item only its own row", async () => {
    const stage = { goal: "Greet {{item.name}}", for_each: { over: "doc" } };
    const { model } = await bench.run(["Hi."], await withFile("a.csv", "name,city\nAda,Lyon\nBo,Oslo\n", "csv", stage));
    expect(model.requests.map(({ prompt }) => prompt.match(/Lyon|Oslo/g)).sort()).toEqual([["Lyon"], ["Oslo"]]);
  });

  it.each(["Do the work.", "Read {{doc}}"])(
    "excerpts a large port for the goal %j, and loses nothing over its pages",
    async (goal) => {
      const text = Array.from({ length: 6000 }, (_, line) => `line ${line} 🙂`).join("\n");
      const pages = [1, 2, 3, 4, 5, 6, 7].map((page) => ({ name: "read_artifact", arguments: { id: "doc", page } }));
      const work = await bench.run([{ calls: pages }, "Done."], await withFile("a.md", text, "markdown", { goal }));
      const [first, second] = work.model.requests;
      expect(first?.prompt).toMatch(/Excerpt: page 1 of 7 of "doc"/);
      expect(first?.prompt).not.toContain("line 5999");
      expect(second?.toolResults.map((page) => page.replace(/\n\[Excerpt.*$/, "")).join("")).toBe(text);
      expect(await work.traced("notice")).toMatchObject([{ text: expect.stringMatching(/“doc” is too long/) }]);
    },
  );

  it.each([
    ["chat", "image"],
    ["responses", "file"],
  ] as const)("passes a picture as a picture over %s, from a field of format %s", async (protocol, format) => {
    const { model } = await bench.run(["A dot."], { ...(await withFile("dot.png", PNG, format)), protocol });
    expect(JSON.stringify(model.requests[0]?.body)).toContain(`url":"data:image/png;base64,${PNG.toString("base64")}"`);
  });

  it.each([
    ["notes.txt", "Lyon"],
    ["notes.pdf", pdf(["Lyon"])],
    ["notes.xlsx", workbook({ Cities: [["city"], ["Lyon"]] })],
  ])("shows the text of %s from a field that takes any file", async (name, bytes) => {
    const { model } = await bench.run(["Done."], await withFile(name, bytes, "file"));
    expect(model.requests[0]?.prompt).toMatch(new RegExp(`<data id="doc" file="${name}">\\n(## Cities[^<]*)?Lyon`));
  });

  it.each([
    ["file", "Do the work."],
    ["markdown", "Read {{doc}}"],
  ])("passes a scan's pages as pictures, from a field of format %s", async (format, goal) => {
    const { model } = await bench.run(["Done."], await withFile("scan.pdf", pdf([null, null]), format, { goal }));
    expect(JSON.stringify(model.requests[0]?.body).match(/url":"data:image\/jpeg;base64,/g)).toHaveLength(2);
    expect(model.requests[0]?.prompt).toMatch(/\[Page 1 is a scan, attached as an image.]\n\n\[Page 2/);
  });

  it("fails by name on a PDF that is damaged", async () => {
    const { run, model } = await bench.run(["Done."], await withFile("torn.pdf", "%PDF-1.4 and no more", "file"));
    expect(run.error?.message).toMatch(/cannot read “torn.pdf”.*damaged/);
    expect(model.requests).toEqual([]);
  });
});
