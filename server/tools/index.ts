export type { ModelProviders } from "./built-in/ask-provider.ts";
export { type KeyedSearch, searchTool } from "./built-in/web-search.ts";
export {
  announceSkills,
  builtInSkills,
  openSkills,
  type SkillServices,
  type SkillSource,
  type Skills,
} from "./catalogue.ts";
export { applyConversion, type Converted } from "./data/apply-conversion.ts";
export { applyDataTool, needsThread, streamTableTool, type TableSource, tableSource } from "./data/apply-data-tool.ts";
export type { TableOutcome } from "./data/table-tool.thread.ts";
export { defineTool, fixedEffect, succeeded } from "./define-tool.ts";
export { identifyItems, sightingsSchema } from "./feeds/identify-items.ts";
export { readFeed } from "./feeds/read-feed.ts";
export { keyRefused, refusesKey } from "./http-outcome.ts";
export { HTTP_LIMITS, httpRequestTool } from "./http-request.ts";
export { decodeAs, decodeText, encodingOf, knownLabel, parameterOf } from "./http-text.ts";
export {
  type ApiCall,
  type Client,
  type Integration,
  inFives,
  limitArgument,
  type Permission,
  pageArgument,
  permissionsWithin,
  type Reply,
  segment,
  type Trouble,
  troubleOfStatus,
} from "./integration.ts";
export { type ApiRequest, type Bearer, ConnectFault, endpointRules, IntegrationApi } from "./integration-api.ts";
export {
  type ConnectAccess,
  type FoundMessage,
  type ListedMessage,
  type Mailbox,
  type MailWatch,
  type Outside,
  oldUntil,
  pastSchema,
} from "./mailbox.ts";
export type { Grant } from "./mcp/sign-ins.ts";
export { buildSkill, buildTool, instructionsToolName } from "./own/build-skill.ts";
export { sendRedacted, withoutSecrets } from "./redaction.ts";
export { fileNameIn, replyFile } from "./response-body.ts";
export { dropSecretsOf, forgetSecretsOutside, lostSlots, type Slot, secretKeysOf, TokenStore } from "./token-store.ts";
