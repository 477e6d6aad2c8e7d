import { afterAll, describe, expect, test } from "vitest";
import { resolveInput } from "../../../shared/app/form-input.ts";
import { startTestServer } from "../../entry/http/testing/test-server.ts";
import { TEMPLATES } from "./gallery.ts";

// The back end that every platform has.
const server = await startTestServer({ STAGECRAFT_SANDBOX: "quickjs" });
afterAll(() => server.close());
const user = await server.addUser();

test("the library is told each template's stages", async () => {
  expect((await user.rest("GET", "/api/templates")).body).toMatchObject([
    { name: "Clean a Spreadsheet", stage_types: ["script", "human", "script"] },
    { name: "Plain English Explainer", stage_types: ["agent"] },
    { name: "Outreach Pipeline", stage_types: ["agent", "agent", "human", "agent"] },
    { name: "Email Triage", stage_types: ["tool", "agent"] },
    { name: "Company Brief", stage_types: ["agent", "agent"] },
    { name: "Gift Finder", stage_types: ["agent", "script", "human", "script", "tool"] },
    { name: "Invoice Check", stage_types: ["agent", "tool", "human"] },
    { name: "Ticket Report", stage_types: ["agent", "tool", "tool", "tool", "agent", "tool", "tool"] },
    { name: "Draft Until Approved", stage_types: ["agent", "human"] },
    { name: "Issue Triage", stage_types: ["agent", "script", "human", "tool"] },
    { name: "News Digest", stage_types: ["tool", "tool", "agent"] },
  ]);
  expect((await user.rest("POST", "/api/templates/none/fork")).status).toBe(404);
});

describe.each(TEMPLATES)("$id", ({ id }) => {
  test("forks into an App that can be saved and has no warnings", async () => {
    const app = await user.trpc.templates.fork.mutate({ id });
    const saved = await user.rest("PUT", `/api/apps/${app.id}`, { ...app, name: "Mine" });
    expect(saved.body).toMatchObject({ version: 2, template_id: id, warnings: [] });
  });

  test("has an example, and every example has checks", async () => {
    const { examples } = await user.trpc.templates.fork.mutate({ id });
    expect(examples).not.toEqual([]);
    expect(examples.filter(({ checks }) => checks.length === 0)).toEqual([]);
  });

  test("has a sample input that fits its form", async () => {
    const { input_schema } = await user.trpc.templates.fork.mutate({ id });
    const input = await user.trpc.templates.sample.mutate({ id });
    expect(resolveInput(input_schema, input, { today: "2027-03-15" })).toEqual({ ok: true, value: input });
  });
});

test("a fork of Outreach Pipeline can be tried with no model, on samples that a real run never uses", async () => {
  const id = "outreach-pipeline";
  const app = await user.trpc.templates.fork.mutate({ id });
  const input = await user.trpc.templates.sample.mutate({ id });
  expect(await user.trpc.pins.list.query({ app_id: app.id })).toMatchObject(
    Array(3).fill({ model_written_sample: true }),
  );

  const trial = (await user.rest("POST", `/api/apps/${app.id}/run?wait=50`, { input, is_test: true })).body;
  const path = `/api/app-executions/${trial.id}`;
  await user.rest("POST", `${path}/gates/${trial.gates[0].id}`, { action: "approved" });
  await expect.poll(async () => (await user.rest("GET", path)).body.status).toBe("completed");

  const real = (await user.rest("POST", `/api/apps/${app.id}/run?wait=50`, { input })).body;
  expect(real.error.code).toBe("model_not_configured");
});

test("Clean a Spreadsheet passes its own checks", async () => {
  const { id } = await user.trpc.templates.fork.mutate({ id: "clean-a-spreadsheet" });
  expect(await user.trpc.checks.run.mutate({ id, wait: 50 })).toMatchObject({ passed: 4, failed: 0 });
});

test("Clean a Spreadsheet tidies its sample, takes in the review and reports", async () => {
  const id = "clean-a-spreadsheet";
  const app = await user.trpc.templates.fork.mutate({ id });
  const input = await user.trpc.templates.sample.mutate({ id });
  const waiting = (await user.rest("POST", `/api/apps/${app.id}/run?wait=50`, { input })).body;
  const path = `/api/app-executions/${waiting.id}`;
  const download = async (defId: string): Promise<string> => {
    const artifacts: { id: string; def_id: string }[] = (await user.rest("GET", path)).body.artifacts;
    return (await user.rest("GET", `/api/artifacts/${artifacts.find(({ def_id }) => def_id === defId)?.id}/download`))
      .body;
  };

  const rows = (await download("rows")).replace(/^.*(TEST|closed).*\r?\n/gm, "");
  await user.rest("POST", `${path}/gates/${waiting.gates[0].id}`, { action: "approved", artifacts: { rows } });
  await expect.poll(async () => (await user.rest("GET", path)).body.status).toBe("completed");

  expect(await download("cleaned")).toBe(rows);
  expect(rows).toContain("00743,Brightwell Labels,sales@brightwell.example,Dublin,2026-10-21,612.50");
  const report = await download("report");
  for (const line of ["Kept **10** of 17", "Empty rows dropped | 2", "Duplicates dropped | 3", "review | 2"]) {
    expect(report).toContain(line);
  }
});
