import type { SkillDescription } from "../../shared/app/capabilities.ts";
import type { ModelServices } from "../features/models/providers.ts";
import { loadBuiltInSettings } from "../features/skills/built-in-settings.ts";
import type { Skill } from "../kernel/tool.ts";
import { LOST, type Log } from "../platform/config/index.ts";
import type { Db } from "../platform/db/index.ts";
import { type PubSub, publish } from "../platform/pubsub/pubsub.ts";
import type { Sandbox } from "../platform/sandbox/sandbox.ts";
import { codeSkill } from "./built-in/code.ts";
import { filesSkill } from "./built-in/files.ts";
import { imageSkill } from "./built-in/image.ts";
import { webFetchSkill } from "./built-in/web-fetch.ts";
import { webSearchSkill } from "./built-in/web-search.ts";
import { dataSkills } from "./data/data-skills.ts";
import { HTTP_LIMITS, httpRequestTool } from "./http-request.ts";

export type SkillSource = () => Promise<Skill[]>;

/** Every skill of this server. `userId` adds those that only one person may use so far. */
export interface Skills {
  /** Waits for a change that is still being read. */
  list(userId: string | null): Promise<Skill[]>;
  describe(userId: string | null): SkillDescription[];
  /** Call it once a change to what a source reads is committed. Every process then reads the sources again. */
  changed(): Promise<void>;
  close(): Promise<void>;
}

const BELL = "skills";

/** The catalogue is read at the start and after each change, so nothing that uses it waits for a query. */
export async function openSkills(
  { db, pubsub, log }: { db: Db; pubsub: PubSub; log: Log },
  sources: SkillSource[],
): Promise<Skills> {
  let known: Skill[] = [];
  let reading: Promise<void> | undefined;

  /** Readings take turns, so an older one never replaces a newer. After a failure, the next use tries again. */
  function read(): Promise<void> {
    const next = Promise.allSettled([reading]).then(async () => {
      known = (await Promise.all(sources.map((source) => source()))).flat();
    });
    reading = next;
    next.catch((error: unknown) => {
      log.warn({ err: error }, "The skills could not be read");
      if (reading === next) reading = undefined;
    });
    return next;
  }

  function visibleTo(userId: string | null): Skill[] {
    const own = known.filter(({ onlyFor }) => onlyFor === userId);
    return [...known.filter(({ id, onlyFor }) => !onlyFor && !own.some((skill) => skill.id === id)), ...own];
  }

  const stopListening = pubsub.subscribe(BELL, read, read);
  await read();
  return {
    async list(userId): Promise<Skill[]> {
      await (reading ?? read());
      return visibleTo(userId);
    },
    describe: (userId) => visibleTo(userId).map(describeSkill),
    async changed(): Promise<void> {
      await publish(db, BELL, "");
      await read();
    },
    async close(): Promise<void> {
      stopListening();
      await Promise.allSettled([reading]);
    },
  };
}

function describeSkill({ onlyFor: _, tools, ...skill }: Skill): SkillDescription {
  return {
    ...skill,
    tools: tools.map(({ name, description, parameters, declaredEffect }) => ({
      name,
      description,
      parameters,
      declaredEffect,
    })),
  };
}

export function builtInSkills(services: ModelServices & { sandbox: Sandbox }): SkillSource {
  const { allowHosts } = services.settings;
  const fixed = [
    webFetchSkill(allowHosts),
    filesSkill(),
    ...dataSkills(),
    codeSkill(services.sandbox),
    {
      id: "http",
      description: "Read from and write to web services.",
      tools: [httpRequestTool({ allowHosts, ...HTTP_LIMITS })],
    },
  ];
  return async () => {
    const { search, image } = await loadBuiltInSettings(services);
    return [webSearchSkill(services, search?.key === LOST ? undefined : search), ...fixed, imageSkill(services, image)];
  };
}
