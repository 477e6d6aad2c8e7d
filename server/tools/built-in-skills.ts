import type { ModelServices } from "../features/models/providers.ts";
import type { SkillSource } from "../features/skills/skills.ts";
import { LOST } from "../platform/config/secrets.ts";
import type { Sandbox } from "../platform/sandbox/sandbox.ts";
import { codeSkill } from "./built-in/code.ts";
import { filesSkill } from "./built-in/files.ts";
import { imageSkill } from "./built-in/image.ts";
import { loadBuiltInSettings } from "./built-in/settings.ts";
import { webFetchSkill } from "./built-in/web-fetch.ts";
import { webSearchSkill } from "./built-in/web-search.ts";
import { dataSkills } from "./data/data-skills.ts";
import { HTTP_LIMITS, httpRequestTool } from "./http-request.ts";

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
