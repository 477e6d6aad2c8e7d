import type { Feature } from "../../platform/rpc/feature.ts";
import { registerMcpCallback } from "./sign-ins.ts";
import { skillSettingsRouter } from "./skill-settings-router.ts";
import { skillsRouter } from "./skills-router.ts";

export const skillsFeature = {
  routers: { skills: skillsRouter, skillSettings: skillSettingsRouter },
  routes: registerMcpCallback,
} satisfies Feature;
