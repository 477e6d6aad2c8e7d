import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { diffDefinitions } from "../../../shared/change/diff.ts";
import { WRITTEN_SAMPLE } from "../../../shared/change/testing/sample-app.ts";
import { startTestServer } from "../../entry/http/testing/test-server.ts";

const server = await startTestServer({}, { worker: false });
afterAll(() => server.close());
const people = { upstream: await server.addUser("Owner", "member"), fork: await server.addUser("Forker", "member") };
type Side = keyof typeof people;

const STAGES = [0, 1, 2];
const pathOf = (app: AppDefinition, stage: number): string => `stages.${app.stages[stage]?.id}.timeout_ms`;
const valuesOf = (app: AppDefinition): (number | undefined)[] => STAGES.map((stage) => app.stages[stage]?.timeout_ms);

const perStage = fc.tuple(fc.boolean(), fc.boolean(), fc.boolean());
const step = fc.oneof(
  { weight: 2, arbitrary: fc.record({ edit: fc.constantFrom<Side>("fork", "upstream"), stages: perStage }) },
  fc.record({ propose: perStage }),
  fc.record({ accept: perStage }),
  fc.record({ pull: perStage }),
);

// Every edit writes a value that has never been there, so a value tells who wrote it, and who has seen it.
test("through any rounds of proposals and pulls, no change is lost unasked, and none is hidden or miscounted", async () => {
  const played = { inPart: 0, clashingPulls: 0 };
  const rounds = fc.asyncProperty(fc.array(step, { minLength: 14, maxLength: 20 }), async (steps) => {
    const { id } = await people.upstream.trpc.apps.create.mutate({ definition: WRITTEN_SAMPLE });
    await people.upstream.trpc.apps.setAccess.mutate({ id, shared_with_team: true });
    const ids = { upstream: id, fork: (await people.fork.trpc.forks.create.mutate({ id })).id };
    const read = (side: Side) => people[side].trpc.apps.get.query({ id: ids[side] });
    const compare = () => people.fork.trpc.forks.compare.query({ id: ids.fork });
    const everUpstream = new Set(valuesOf(await read("upstream")));
    const seenByFork = new Set(everUpstream);
    const settle = (app: AppDefinition, keepsMine: boolean[], clashes: { path: string }[]) =>
      Object.fromEntries(
        clashes.map(({ path }) => {
          const stage = STAGES.findIndex((each) => pathOf(app, each) === path);
          return [path, keepsMine[stage] ? "mine" : "theirs"] as const;
        }),
      );
    let fresh = 1000;
    let open: { id: string; stages: number[]; values: (number | undefined)[] } | undefined;

    for (const next of steps) {
      const before = await read("fork");
      if ("edit" in next) {
        const app = await read(next.edit);
        const stages = app.stages.map((stage, at) =>
          next.stages[at] ? { ...stage, timeout_ms: ++fresh * 1000 } : stage,
        );
        await people[next.edit].trpc.apps.update.mutate({ id: app.id, definition: { ...app, stages } });
      } else if ("propose" in next) {
        const offered = (await compare()).changes.list.map(({ path }) => path);
        const stages = STAGES.filter((stage) => next.propose[stage] && offered.includes(pathOf(before, stage)));
        const changes = stages.map((stage) => pathOf(before, stage));
        if (changes.length === 0) continue;
        const sent = await people.fork.trpc.proposals.send.mutate({ id: ids.fork, changes });
        open = { id: sent.id, stages, values: valuesOf(before) };
      } else if ("accept" in next) {
        if (!open) continue;
        const { id, stages, values } = open;
        const old = valuesOf(await read("upstream"));
        const { clashes } = await people.upstream.trpc.proposals.get.query({ id });
        const resolutions = settle(before, next.accept, clashes);
        const { status, in_part } = await people.upstream.trpc.proposals.accept.mutate({ id, resolutions });
        const now = valuesOf(await read("upstream"));
        const left = stages.filter((stage) => now[stage] !== values[stage]).length;
        expect(status === "declined" ? stages.length : (in_part?.not_taken.length ?? 0)).toBe(left);
        expect(STAGES.filter((stage) => now[stage] !== old[stage] && !stages.includes(stage))).toEqual([]);
        if (left > 0) played.inPart++;
        open = undefined;
      } else {
        const resolutions = settle(before, next.pull, (await compare()).pull.clashes);
        const now = valuesOf(await people.fork.trpc.forks.pull.mutate({ id: ids.fork, resolutions }));
        const lost = valuesOf(before).filter(
          (value, stage) => value !== now[stage] && !everUpstream.has(value) && !resolutions[pathOf(before, stage)],
        );
        expect(lost).toEqual([]);
        for (const value of valuesOf(await read("upstream"))) seenByFork.add(value);
        if (Object.keys(resolutions).length > 0) played.clashingPulls++;
      }

      const [upstream, fork, { updates, changes, pull }] = [
        await read("upstream"),
        await read("fork"),
        await compare(),
      ];
      for (const value of valuesOf(upstream)) everUpstream.add(value);
      for (const value of valuesOf(fork)) seenByFork.add(value);
      if (updates > 0) continue;
      expect(valuesOf(upstream).filter((value) => !seenByFork.has(value))).toEqual([]);
      expect([...pull.clashes, ...diffDefinitions(pull.before, pull.after)]).toEqual([]);
      const differing = STAGES.filter((stage) => valuesOf(upstream)[stage] !== valuesOf(fork)[stage]);
      expect(changes.list.map(({ path }) => path)).toEqual(differing.map((stage) => pathOf(fork, stage)));
    }
  });
  await fc.assert(rounds, { seed: 22, numRuns: 12, endOnFailure: true });
  expect(Math.min(played.inPart, played.clashingPulls)).toBeGreaterThan(0);
}, 180_000);
