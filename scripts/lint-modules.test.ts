// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these strings are source code.
import { expect, test } from "vitest";
import { findBreaches } from "./lint-modules.js";

const NOTES = "server/features/notes/notes.ts";

const SOUND = {
  "server/features/people/index.ts": `
    import { log } from "../../platform/log/index.ts";
    declare module "../../platform/db/database.ts" {
      interface Database {
        people: { id: string };
      }
    }
    db.selectFrom("people");`,
  "server/platform/jobs/index.ts": "sql`select graphile_worker.add_job('a')`;",
  "server/entry/cli/client/run.ts": 'import "./remote.ts"; import "../../../platform/config/index.ts";',
  "shared/kinds/registry.ts": 'if (stage.stage_type === "app") go();',
  "web/api/trpc.ts": 'import type { AppRouter } from "../../server/entry/http/index.ts";',
  "web/canvas/node.tsx": 'import "../kinds/registry.ts"; import "../ui/button.tsx"; const node = <p>from people</p>;',
  "web/kinds/app/card.ts": 'const Panel = lazy(() => import("./panel.tsx"));',
  "web/kinds/app/panel.tsx": 'import "../../editor/block.tsx";',
};

function breachesWith(files: Record<string, string>): string[] {
  return findBreaches(new Map(Object.entries({ ...SOUND, ...files })));
}

test("a project that keeps the rules has no breach", () => {
  expect(breachesWith({})).toEqual([]);
});

test.each([
  ["a file behind another module's index", NOTES, 'import { a } from "../people/a.ts";', "index"],
  ["the same, for a type", NOTES, 'type A = import("../people/a.ts").A;', "index"],
  ["the same, on demand", NOTES, 'await import("../people/a.ts");', "index"],
  ["the same, passed on", NOTES, 'export * from "../people/a.ts";', "index"],
  ["a layer above", "server/kernel/a.ts", 'import type { A } from "../features/people/index.ts";', "layer"],
  ["a server folder in no layer", "server/odds/a.ts", "", "layer"],
  ["a web layer above", "web/ui/a.tsx", 'import "../canvas/node.tsx";', "layer"],
  ["a web folder in no layer", "web/odds/a.ts", 'import "../ui/button.tsx";', "layer"],
  ["the editor in a kind's card", "web/kinds/app/card.ts", 'import "../../editor/block.tsx";', "layer"],
  ["a panel that loads with its card", "web/kinds/app/card.ts", 'import "./panel.tsx";', "layer"],
  ["server code in a client command", "server/entry/cli/client/a.ts", 'import "../../../kernel/index.ts";', "client"],
  ["server code in the browser", "web/api/a.ts", 'import { a } from "../../server/entry/http/index.ts";', "side"],
  ["web code in shared/", "shared/a.ts", 'import type { A } from "../web/ui/button.tsx";', "side"],
  ["a kind's name outside kinds/", "web/editor/a.ts", 'if (stage.stage_type !== "app") go();', "kind"],
  ["a switch on that name", NOTES, "switch (stage.stage_type) {}", "kind"],
  ["a table with two owners", NOTES, "interface Database { people: {} }", "table"],
  ["the queue outside platform/jobs", NOTES, 'pool.query("table graphile_worker.jobs");', "table"],
  ["a private table of the queue", "server/platform/jobs/a.ts", "sql`table graphile_worker._private_jobs`;", "table"],
])("%s is a breach", (_title, file, text, rule) => {
  expect(breachesWith({ [file]: text })).toEqual([expect.stringContaining(`${rule}: ${file} `)]);
});

test("a cycle is named once, with the files that close it", () => {
  const files = {
    "server/features/a/one.ts": 'import "../b/index.ts";',
    "server/features/b/two.ts": 'import "../c/index.ts";',
    "server/features/c/three.ts": 'import type { A } from "../a/index.ts";',
  };
  expect(breachesWith(files)).toEqual([
    "cycle: server/features/c → server/features/a → server/features/b → server/features/c, through server/features/c/three.ts, server/features/a/one.ts, server/features/b/two.ts.",
  ]);
});

test.each([
  'db.selectFrom("people as others");',
  'db.selectFrom(["notes", "people"]);',
  'db.selectFrom("notes").leftJoin("people", "a", "b");',
  'const peopleView = view("people", ["id"]);',
  'for (const table of ["notes", "people"] as const) db.deleteFrom(table);',
  "sql<Row<`a`>>`select 1 from people`;",
  'sql`SELECT 1 FROM notes AS n, "people"`;',
  "sql`lock table people`;",
  "sql`select 1 ${all ? sql`from ${a({ b: { c: {} } })} join people using (id)` : sql``}`;",
  'sql`select 1 from ${sql.table("people")}`;',
  'sql.raw("from people");',
  'pool.query("update people set id = $1");',
  "const PROBE = `set local work_mem = ${size}; delete from public.people`;",
])("another module's table is found in %s", (text) => {
  expect(breachesWith({ [NOTES]: text })).toEqual([
    `table: ${NOTES} queries people, which server/features/people owns.`,
  ]);
});

test.each([
  [NOTES, 'db.selectFrom(peopleView).where("people.id", "=", id); sql`select 1 from ${peopleView}`;'],
  [NOTES, '// select 1 from people\nfail("Ask for an answer from people who know.");'],
  ["server/features/notes/notes.test.ts", 'import "../people/a.ts"; db.selectFrom("people");'],
])("views, prose and tests are no breach: %s, %s", (file, text) => {
  expect(breachesWith({ [file]: text })).toEqual([]);
});
