import type { SkillDescription } from "../../../shared/app/capabilities.ts";
import type { Feature, Services } from "../../platform/rpc/index.ts";
import { buildSkill, builtInSkills, openSkills } from "../../tools/index.ts";
import { loadBuiltInSettings, modelProviders, skillSettingsRouter } from "./built-in-settings.ts";
import { keepEmptySecrets, lostSkillKeys, ownSkills } from "./editions.ts";
import { handOverSkills, skillsOfMember } from "./inherited-skills.ts";
import { SAMPLE_SKILLS } from "./sample-skills.ts";
import { registerMcpCallback } from "./sign-ins.ts";
import { skillsRouter } from "./skills-router.ts";

export { skillsSavedSince } from "./editions.ts";
export { withInheritedSkills } from "./inherited-skills.ts";

export const skillsFeature = {
  async services(platform, defer): Promise<Pick<Services, "skills" | "capabilities">> {
    const skills = await openSkills(platform);
    defer(skills.close);
    const capabilities = {
      script_langs: platform.sandbox.status.languages,
      get skills(): SkillDescription[] {
        return skills.describe(null);
      },
    };
    return { skills, capabilities };
  },
  topic: "Skills",
  routers: { skills: skillsRouter, skillSettings: skillSettingsRouter },
  routes: registerMcpCallback,
  skills: (services) => async () => {
    const { runtime } = services;
    return [
      ...builtInSkills({ ...runtime, providers: modelProviders(services), ...(await loadBuiltInSettings(services)) }),
      ...(await ownSkills(services)),
      ...SAMPLE_SKILLS.map((sample) => buildSkill(sample, {}, runtime)),
    ];
  },
  onSecretLost: keepEmptySecrets,
  lostKeys: lostSkillKeys,
  dependents: skillsOfMember,
  onMemberRemoved: handOverSkills,
} satisfies Feature;
