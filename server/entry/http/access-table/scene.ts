import { isRecord } from "../../../../shared/json.ts";
import type { Runner } from "../../../kernel/testing/runner.ts";
import type { TestServer } from "../testing/test-server.ts";
import type { TestUser } from "../testing/test-user.ts";
import type { Caller } from "./access.ts";

/** The colleague never calls: they are someone else whose runs nobody may read. */
type People = Record<Exclude<Caller, "anonymous"> | "colleague", TestUser>;

/** Makes something that a row needs, and returns it or its id. */
export type Fixture<T = string> = (scene: Scene) => T | Promise<T>;

export interface Scene extends People {
  server: TestServer;
  visibility: "team" | "private";
  /** Each fixture is made once in a scene. */
  get<T>(fixture: Fixture<T>): Promise<T>;
  /** A client whose every refusal fails the test. */
  as(person: keyof People): Runner;
}

export function createScene(setting: Omit<Scene, "get">): Scene {
  const made = new Map<Fixture<unknown>, unknown>();
  const scene: Scene = {
    ...setting,
    async get<T>(fixture: Fixture<T>): Promise<T> {
      if (!made.has(fixture)) made.set(fixture, fixture(scene));
      return made.get(fixture) as T;
    },
  };
  return scene;
}

export async function fillIn(scene: Scene, input: unknown): Promise<unknown> {
  if (isFixture(input)) return scene.get(input);
  if (Array.isArray(input)) return Promise.all(input.map((item) => fillIn(scene, item)));
  if (!isRecord(input) || input instanceof Blob) return input;
  const entries = Object.entries(input).map(async ([key, value]) => [key, await fillIn(scene, value)]);
  return Object.fromEntries(await Promise.all(entries));
}

function isFixture(value: unknown): value is Fixture<unknown> {
  return typeof value === "function";
}
