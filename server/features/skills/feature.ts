import type { Feature } from "../../platform/rpc/index.ts";
import { builtInSkills } from "../../tools/catalogue.ts";
import { buildSkill } from "../../tools/own/build-skill.ts";
import { loadBuiltInSettings, modelProviders } from "./built-in-settings.ts";
import { ownSkills } from "./editions.ts";
import { SAMPLE_SKILLS } from "./sample-skills.ts";
import { registerMcpCallback } from "./sign-ins.ts";
import { skillSettingsRouter } from "./skill-settings-router.ts";
import { skillsRouter } from "./skills-router.ts";

export const skillsFeature = {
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
} satisfies Feature;
