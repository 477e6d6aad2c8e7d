import type { Capabilities, SkillDescription } from "../../shared/app/capabilities.ts";
import { memoize } from "../../shared/memoize.ts";
import type { ImageSetting } from "../../shared/skills/built-in-settings.ts";
import type { Skill } from "../kernel/index.ts";
import type { Db } from "../platform/db/index.ts";
import { publish } from "../platform/pubsub/index.ts";
import type { Services } from "../platform/rpc/index.ts";
import type { Sandbox } from "../platform/sandbox/index.ts";
import type { ModelProviders } from "./built-in/ask-provider.ts";
import { codeSkill } from "./built-in/code.ts";
import { filesSkill } from "./built-in/files.ts";
import { imageSkill } from "./built-in/image.ts";
import { webFetchSkill } from "./built-in/web-fetch.ts";
import { type KeyedSearch, webSearchSkill } from "./built-in/web-search.ts";
import { dataSkills } from "./data/data-skills.ts";
import { feedSkill } from "./feeds/feed-skill.ts";
import { httpSkill } from "./http-request.ts";
import { McpServers } from "./mcp/servers.ts";
import { McpSignIns } from "./mcp/sign-ins.ts";
import type { ToolRuntime } from "./own/build-skill.ts";
import { TokenStore } from "./token-store.ts";

// biome-ignore format: one skill a line
const BUILT_IN: ((context: BuiltInContext) => Skill | Skill[])[] = [
  webSearchSkill,
  webFetchSkill,
  feedSkill,
  filesSkill,
  dataSkills,
  codeSkill,
  httpSkill,
  imageSkill,
];

const CHANNEL = "skills";

/** Every skill of this server. `userId` adds those that only one person may use so far. */
export interface Skills {
  /** For tools that are not in the catalogue, such as one that is being edited. */
  runtime: ToolRuntime;
  /** Waits for a change that is still being read. */
  list(userId: string | null): Promise<Skill[]>;
  describe(userId: string | null): SkillDescription[];
  /** Call it once a change to what a source reads is committed. Every process then reads the sources again. */
  changed(): Promise<void>;
  close(): Promise<void>;
}

export type SkillSource = () => Promise<Skill[]>;
export type SkillServices = Pick<Services, "db" | "secrets" | "settings" | "features"> & { runtime: ToolRuntime };
type BuiltInContext = ToolRuntime & { providers: ModelProviders; search?: KeyedSearch; image?: ImageSetting };

declare module "../platform/rpc/context.ts" {
  interface Services {
    skills: Skills;
    /** Always current. In a `Context`, it includes the skills that only the actor has. */
    capabilities: Capabilities;
  }
}

declare module "../platform/rpc/feature.ts" {
  interface Feature {
    /** The catalogue lists skills in the order of the features that supply them. */
    skills?(services: SkillServices): SkillSource;
  }
}

export function builtInSkills(context: BuiltInContext): Skill[] {
  return BUILT_IN.flatMap((make) => make(context));
}

/** The catalogue is read at the start and after each change, so nothing that uses it waits for a query. */
export async function openSkills(
  services: Pick<Services, "db" | "secrets" | "settings" | "pubsub" | "log" | "features"> & { sandbox: Sandbox },
): Promise<Skills> {
  const { db, settings, pubsub, log, features, sandbox } = services;
  const { allowHosts } = settings;
  const mcp = new McpServers(db, allowHosts, new McpSignIns(new TokenStore(services), allowHosts));
  const runtime = { sandbox, mcp, allowHosts };
  const sources = features.flatMap((feature) => feature.skills?.({ ...services, runtime }) ?? []);
  let visibleTo = byUser([]);
  let reading: Promise<void> | undefined;

  /** Readings take turns, so an older one never replaces a newer. After a failure, the next use tries again. */
  function read(): Promise<void> {
    const next = Promise.allSettled([reading]).then(async () => {
      visibleTo = byUser((await Promise.all(sources.map((source) => source()))).flat());
    });
    reading = next;
    next.catch((error: unknown) => {
      log.warn({ err: error }, "The skills could not be read");
      if (reading === next) reading = undefined;
    });
    return next;
  }

  const stopListening = pubsub.subscribe(CHANNEL, read, read);
  await read();
  return {
    runtime,
    async list(userId): Promise<Skill[]> {
      await (reading ?? read());
      return visibleTo(userId);
    },
    describe: (userId) => describeSkills(visibleTo(userId)),
    async changed(): Promise<void> {
      await publish(db, CHANNEL, "");
      await read();
    },
    async close(): Promise<void> {
      stopListening();
      await Promise.allSettled([reading]);
      await mcp.close();
    },
  };
}

/** A person gets the same list until the next reading, so what is worked out from it can be remembered. */
function byUser(skills: Skill[]): (userId: string | null) => Skill[] {
  const team = skills.filter(({ onlyFor }) => !onlyFor);
  const lists = new Map<string | null, Skill[]>();
  for (const author of new Set(skills.flatMap(({ onlyFor }) => onlyFor ?? []))) {
    const own = skills.filter(({ onlyFor }) => onlyFor === author);
    lists.set(author, [...team.filter(({ id }) => !own.some((skill) => skill.id === id)), ...own]);
  }
  return (userId) => lists.get(userId) ?? team;
}

const describeSkills = memoize((skills: Skill[]) => skills.map(describeSkill));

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

/** For a change within a larger transaction: every process reads the sources again when that commits. */
export async function announceSkills(trx: Db): Promise<void> {
  await publish(trx, CHANNEL, "");
}
