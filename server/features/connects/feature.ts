import type { Feature } from "../../platform/rpc/index.ts";
import { connectSkills } from "./connect-skills.ts";
import { connectsRouter } from "./connects-router.ts";
import { consentsRouter } from "./consents-router.ts";
import { dropConnects } from "./own-connects.ts";

export const connectsFeature = {
  routers: { connects: connectsRouter, consents: consentsRouter },
  skills: connectSkills,
  onMemberRemoved: dropConnects,
} satisfies Feature;
