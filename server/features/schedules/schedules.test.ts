import { afterEach, expect, test } from "vitest";
import { startTestServer } from "../../entry/http/testing/test-server.ts";
import { startRig } from "../../kernel/testing/rig.ts";
import { review, script } from "../../kernel/testing/stages.ts";
import { pruneExpired } from "../retention/index.ts";
import { tickSchedules } from "./tick-schedules.ts";

let clock = new Date();
const now = () => clock;
const { server, user, runner } = await startRig({}, { now });

const PATH = "/api/scheduled-tasks";
const IDLE = [script("idle", "1", { run_if: "false" })];
const COUNT = { id: "count", label: "Count", type: "number", required: true, default: 10 };

afterEach(() => server.db.deleteFrom("schedules").execute());

async function tickAt(time: string | number, servers = [server]) {
  clock = new Date(time);
  await Promise.all(servers.map(({ services }) => tickSchedules(services)));
}

async function scheduleAt(time: string, keys: object, input_schema: object[] = [], as = runner) {
  clock = new Date(time);
  const app_id = await as.save(IDLE, { input_schema });
  return as.call("POST", PATH, { app_id, timezone: "UTC", allow_overlap: true, ...keys });
}

async function history({ id }: { id: string }) {
  return (await user.trpc.schedules.history.query({ id, limit: 1000 })).items.toReversed();
}

const minutes = (iso: string) => iso.slice(5, 16);
const outline = async (schedule: { id: string }) =>
  (await history(schedule)).map(({ due_at, outcome }) => `${minutes(due_at)} ${outcome}`);

async function inputs(schedule: { id: string }) {
  const ids = (await history(schedule)).flatMap(({ execution_id }) => execution_id ?? []);
  return Promise.all(ids.map(async (id) => (await runner.read({ id })).input));
}

test.each([
  ["2027-03-27T12:00Z", ["03-28T01:00 started", "03-29T00:30 started"]],
  ["2027-10-30T12:00Z", ["10-31T00:30 started", "11-01T01:30 started"]],
])("02:30 in Berlin runs once on the day that the clocks change, from %s", async (start, ticks) => {
  const schedule = await scheduleAt(start, { cron: "30 2 * * *", timezone: "Europe/Berlin" });
  for (let half = 1; half <= 96; half++) await tickAt(Date.parse(start) + half * 30 * 60_000);
  expect(await outline(schedule)).toEqual(ticks);
});

test("weekdays at 06:00 in Taipei are Monday to Friday there, and so are its dynamic dates", async () => {
  const form = [
    { id: "day", type: "date", dynamic_default: "today" },
    { id: "period", type: "daterange" },
  ];
  const input = { period: { dynamic: "lastMonth" } };
  const schedule = await scheduleAt("2027-02-27T00:00Z", { cron: "0 6 * * 1-5", timezone: "Asia/Taipei", input }, form);
  const times = ["02-28T22:00", "03-01T22:00", "03-02T22:00", "03-03T22:00", "03-04T22:00"];
  expect(schedule.next_runs.map(minutes)).toEqual(times);
  for (let day = 0; day < 8; day++) await tickAt(Date.parse("2027-02-27T22:00Z") + day * 86_400_000);
  expect(await outline(schedule)).toEqual(times.map((time) => `${time} started`));
  expect((await inputs(schedule))[0]).toEqual({ day: "2027-03-01", period: { from: "2027-02-01", to: "2027-02-28" } });
});

test("two servers start one run for each tick, with the latest settings, and none once it is paused", async () => {
  const second = await startTestServer(server.env, { now, worker: false });
  const both = [server, second, server, second];
  try {
    const schedule = await scheduleAt("2027-01-04T08:30Z", { cron: "0 * * * *", input: { count: 1 } }, [COUNT]);
    const edit = (keys: object) => runner.call("PUT", `${PATH}/${schedule.id}`, keys);
    await tickAt("2027-01-04T09:00Z", both);
    await edit({ input: { count: 2 } });
    await edit({ ...(await runner.call("GET", `${PATH}/${schedule.id}`)), cron: "15 * * * *" });
    await edit({ every_minutes: 90, input: { count: 3 } });
    for (const time of ["09:15", "10:00", "10:30", "12:00"]) await tickAt(`2027-01-04T${time}Z`, both);
    expect(await edit({ enabled: false })).toMatchObject({ enabled: false, next_runs: [] });
    await tickAt("2027-01-04T13:30Z", both);
    expect(await outline(schedule)).toEqual(["01-04T09:00 started", "01-04T10:30 started", "01-04T12:00 started"]);
    expect(await inputs(schedule)).toEqual([{ count: 1 }, { count: 3 }, { count: 3 }]);
    expect(await runner.call("GET", `/api/app-executions?app_id=${schedule.app_id}`)).toHaveLength(3);
  } finally {
    await second.close();
  }
});

test("after downtime from 08:55 to 12:10 it catches up once, records what it missed, and is next due at 13:00", async () => {
  const schedule = await scheduleAt("2027-01-04T08:55Z", { cron: "0 * * * *" });
  await tickAt("2027-01-04T12:10Z");
  expect(await outline(schedule)).toEqual([
    "01-04T09:00 missed",
    "01-04T10:00 missed",
    "01-04T11:00 missed",
    "01-04T12:00 caught_up",
  ]);
  expect((await runner.call("GET", `${PATH}/${schedule.id}`)).next_runs[0]).toBe("2027-01-04T13:00:00.000Z");
  await tickAt("2028-01-04T12:10Z");
  expect(await history(schedule)).toHaveLength(4 + 100 + 1);
});

test("a tick is skipped while the last run is still going", async () => {
  const schedule = await scheduleAt("2027-01-04T09:00Z", { every_minutes: 5, allow_overlap: false });
  await runner.update(schedule.app_id, [review("look")]);
  const waiting = await runner.call("POST", `${PATH}/${schedule.id}/run?wait=50`);
  await tickAt("2027-01-04T09:05Z");
  await runner.cancel(waiting);
  await tickAt("2027-01-04T09:10Z");
  expect(await outline(schedule)).toEqual(["01-04T09:00 by_hand", "01-04T09:05 skipped", "01-04T09:10 started"]);
});

test("a required 0 stays 0, and follows its field through a rename, unless the schedule is pinned", async () => {
  const form = [COUNT, { id: "count_code", type: "text" }];
  const keys = { every_minutes: 60, input: { count: 0, count_code: "x" } };
  const schedule = await scheduleAt("2027-01-04T09:00Z", keys, form);
  const pinned = await runner.call("POST", PATH, { app_id: schedule.app_id, ...keys, pinned_version: 1 });
  const app = await runner.call("GET", `/api/apps/${schedule.app_id}`);
  app.input_schema[0].id = "amount";
  expect((await runner.call("PUT", `/api/apps/${app.id}`, app)).warnings).not.toContainEqual(
    expect.objectContaining({ code: "breaks_schedule" }),
  );
  await tickAt("2027-01-04T10:00Z");
  expect(await inputs(schedule)).toEqual([{ amount: 0, count_code: "x" }]);
  expect(await inputs(pinned)).toEqual([keys.input]);
  expect((await runner.call("GET", `${PATH}/${schedule.id}`)).input).toEqual({ amount: 0, count_code: "x" });
});

test("a version that breaks a schedule warns, and its failing ticks make one notice", async () => {
  const schedule = await scheduleAt("2027-01-04T09:00Z", { name: "Hourly", every_minutes: 60 });
  const input_schema = [{ id: "region", label: "Region", type: "text", required: true }];
  const saved = await runner.call("PUT", `/api/apps/${schedule.app_id}`, { name: "App", stages: IDLE, input_schema });
  const message = "Your schedule “Hourly” cannot run this version. Region is required.";
  expect(saved.warnings).toContainEqual(expect.objectContaining({ code: "breaks_schedule", message }));
  for (const time of ["10:00", "11:00"]) await tickAt(`2027-01-04T${time}Z`);
  expect(await outline(schedule)).toEqual(["01-04T10:00 failed", "01-04T11:00 failed"]);
  const notices = (await user.trpc.notices.list.query()).filter(({ app_id }) => app_id === schedule.app_id);
  expect(notices).toMatchObject([{ body: "Region is required.", times: 2 }]);
  const paused = await runner.call("PUT", `${PATH}/${schedule.id}`, { enabled: false });
  expect(paused.problem).toBe("Its answers do not fit v2. Region is required.");
});

test("an old version says which schedules restoring it would break", async () => {
  const schedule = await scheduleAt("2027-01-04T09:00Z", { name: "Hourly", every_minutes: 60 });
  const input_schema = [{ id: "region", label: "Region", type: "text", required: true }];
  await runner.update(schedule.app_id, IDLE, { input_schema });
  await runner.update(schedule.app_id, IDLE, { input_schema: [] });
  const brokenBy = (version: number) =>
    runner.call("GET", `/api/apps/${schedule.app_id}/versions/${version}/broken-schedules`);
  expect([await brokenBy(1), await brokenBy(2)]).toEqual([
    [],
    ["Your schedule “Hourly” cannot run this version. Region is required."],
  ]);
  await runner.call("PUT", `${PATH}/${schedule.id}`, { enabled: false });
  expect(await brokenBy(2)).toEqual(["Your paused schedule “Hourly” cannot run this version. Region is required."]);
});

test("a saved file outlives the retention of uploads, for as long as its schedule", async () => {
  const form = new FormData();
  form.set("file", new File(["n\n1\n"], "rows.csv"));
  const { id } = await runner.call("POST", "/api/files", form);
  const field = { id: "rows", type: "file", format: "csv", required: true };
  const schedule = await scheduleAt("2027-01-04T09:00Z", { every_minutes: 60, input: { rows: id } }, [field]);
  async function age() {
    await server.db
      .updateTable("uploads")
      .set({ used_at: new Date(0) })
      .execute();
    await pruneExpired(server.services, new AbortController().signal);
  }
  await age();
  await tickAt("2027-01-04T10:00Z");
  expect(await inputs(schedule)).toEqual([{ rows: id }]);
  await runner.call("DELETE", `${PATH}/${schedule.id}`);
  await age();
  expect(await server.db.selectFrom("uploads").select("id").execute()).toEqual([]);
});

test("an export or a fork carries no schedule", async () => {
  const keys = { name: "Nightly secret", cron: "0 3 * * *", input: { count: 98_765 } };
  const { app_id } = await scheduleAt("2027-01-04T09:00Z", keys, [COUNT]);
  expect(await (await user.fetch(`/api/apps/${app_id}/export`)).text()).not.toMatch(/Nightly|cron|98765/);
  const fork = await runner.call("POST", `/api/apps/${app_id}/fork`);
  expect(await runner.call("GET", `${PATH}?app_id=${fork.id}`)).toEqual([]);
});

test("archiving an App stops its schedules, and restoring it catches nothing up", async () => {
  const schedule = await scheduleAt("2027-01-04T09:00Z", { every_minutes: 60 });
  await runner.call("DELETE", `/api/apps/${schedule.app_id}`);
  await tickAt("2027-01-04T12:30Z");
  await runner.call("POST", `/api/apps/${schedule.app_id}/restore`);
  for (const time of ["12:31", "13:00"]) await tickAt(`2027-01-04T${time}Z`);
  expect(await outline(schedule)).toEqual(["01-04T13:00 started"]);
});

test.each([
  [{ cron: "every day" }, "cron"],
  [{ every_minutes: 5, input: { cuont: 1 } }, "input.cuont"],
  [{ every_minutes: 5, input: { count: "" } }, "input.count"],
  [{ every_minutes: 5, pinned_version: 7 }, "pinned_version"],
  [{ every_minutes: 5, email_to: ["me"] }, "email_to[0]"],
  [{ every_minutes: 5, webhook_url: "ftp://example.com" }, "webhook_url"],
])("%j is refused at %s", async (keys, path) => {
  const app_id = await runner.save(IDLE, { input_schema: [COUNT] });
  expect(await user.rest("POST", PATH, { app_id, ...keys })).toMatchObject({
    status: 422,
    body: { issues: [{ path }] },
  });
});
