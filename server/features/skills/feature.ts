import type { Capabilities } from "../../../shared/app/capabilities.ts";
import type { Feature } from "../../platform/rpc/index.ts";
import type { Skills } from "../../tools/catalogue.ts";
import { registerMcpCallback } from "./sign-ins.ts";
import { skillSettingsRouter } from "./skill-settings-router.ts";
import { skillsRouter } from "./skills-router.ts";
import type { Workshop } from "./workshop.ts";

declare module "../../platform/rpc/context.ts" {
  interface Services {
    skills: Skills;
    workshop: Workshop;
    /** Always current. In a `Context`, it includes the skills that only the actor has. */
    capabilities: Capabilities;
  }
}

export const skillsFeature = {
  routers: { skills: skillsRouter, skillSettings: skillSettingsRouter },
  routes: registerMcpCallback,
} satisfies Feature;
