import { afterAll, expect, test } from "vitest";
import { Runner } from "../../../kernel/testing/runner.ts";
import { createReplyChecker } from "../testing/reply-checker.ts";
import { startTestServer } from "../testing/test-server.ts";
import { CALLERS, type Caller } from "./access.ts";
import { type Door, doorsOf } from "./doors.ts";
import { BACKDROP } from "./fixtures.ts";
import type { Row, Rows } from "./row.ts";
import { createScene, fillIn, type Scene } from "./scene.ts";
import { leaksIn } from "./secrets.ts";
import { servedOperations } from "./served-operations.ts";

const table = Object.values(import.meta.glob<Rows>("./rows/*.ts", { eager: true, import: "rows" }))
  .flatMap((rows) => Object.entries(rows))
  .map(([key, row]) => ({ key, operation: key.replace(/,.*/, ""), row }));

const server = await startTestServer({ STAGECRAFT_RATE_LIMIT: "0" });
afterAll(server.close);

const faultsIn = createReplyChecker((await server.anonymous.rest("GET", "/api/openapi.json")).body);

const people = {
  owner: await server.addUser("Owner"),
  editor: await server.addUser("Editor"),
  teammate: await server.addUser("Teammate"),
  outsider: await server.addUser("Outsider"),
  colleague: await server.addUser("Colleague"),
  admin: await server.addUser("Admin", "admin"),
};

function newScene(visibility: Scene["visibility"]) {
  return createScene({ ...people, server, visibility, as: (person) => new Runner(people[person]) });
}

// A call that should change nothing shares its scene, which is what keeps the table quick.
const standing = { team: newScene("team"), private: newScene("private") };
await Promise.all(Object.values(standing).map((scene) => fillIn(scene, BACKDROP)));

async function attempt(operation: string, door: Door, [access, input]: Row, caller: Caller) {
  const visibility = caller === "outsider" || caller === "admin" ? "private" : "team";
  const scene = door.writes && access[caller] === 200 ? newScene(visibility) : standing[visibility];
  const client = caller === "anonymous" ? server.anonymous : people[caller];
  const { status, sent, text } = await door.knock(client, await fillIn(scene, input), scene);
  expect.soft(status, `${caller}, by ${door.name}, got ${text.slice(0, 300)}`).toBe(access[caller]);
  expect.soft(leaksIn(text, caller, operation), `what ${caller} was told by ${door.name}`).toEqual([]);
  if (sent && door.name !== "tRPC")
    expect.soft(faultsIn(door.name, sent, text), `${door.name} as documented`).toEqual([]);
}

test("every procedure, plain route and socket event has a row, and every row has its operation", async () => {
  const listed = table.flatMap(({ operation }) => {
    const [verb, namespace, ...events] = operation.split(" ");
    return verb === "SOCKET" ? ["", ...events].map((event) => `SOCKET ${namespace} ${event}`.trim()) : operation;
  });
  const served = await servedOperations(server, people.owner);
  expect({
    withoutRow: served.filter((operation) => !listed.includes(operation)),
    notServed: listed.filter((operation) => !served.includes(operation)),
    strayTokenRules: server.services.features
      .flatMap(({ socketRules = {} }) => Object.keys(socketRules).map((name) => `SOCKET ${name}`))
      .filter((operation) => !served.includes(operation)),
  }).toEqual({ withoutRow: [], notServed: [], strayTokenRules: [] });
});

for (const { key, operation, row } of table) {
  test(key, async () => {
    for (const door of doorsOf(operation, row[2]))
      await Promise.all(CALLERS.map((caller) => attempt(operation, door, row, caller)));
  });
}
