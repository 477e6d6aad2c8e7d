export { abilityOf } from "./abilities.ts";
export type { Agent, AgentTool, AnswerForm, CallOrigin, Conclusion, Journal, ToolAnswer } from "./agent.ts";
export { contextFor } from "./context-window.ts";
export { askingForHandles, FileHandles, needsFile, takesFiles } from "./file-handles.ts";
export { sideJournal, traceCall, traceOnce } from "./journal.ts";
export { localTool } from "./local-tool.ts";
export { runAgent } from "./loop.ts";
export { estimateTokens } from "./metering.ts";
export { readUsage } from "./models/adapters/usage.ts";
export { createPatientDispatcher, type Endpoint, lostKeyOf, ModelClient } from "./models/client.ts";
export {
  type AssistantMessage,
  type Attachment,
  assistantMessageSchema,
  type Message,
  type ModelCall,
  type ModelReply,
  type UserMessage,
} from "./models/conversation.ts";
export { findKnownModel, type KnownModel } from "./models/known-models.ts";
export { lazyModel, type Model, type Models, openModel } from "./models/model.ts";
export type { Ability, FindingsRecord } from "./models/model-abilities.ts";
export { describeFault, ModelFault, withAdviceForChat } from "./models/model-fault.ts";
export { FALLBACK_MODEL, listModels, pickModel } from "./models/model-list.ts";
export { ANY_VALUE, closedObject, notationOf, unionNotation } from "./models/schemas.ts";
export { Trials } from "./models/trials.ts";
export { PagedTexts, READ_TOOL } from "./paged-texts.ts";
export { type PortReading, readPort } from "./port-reading.ts";
export { briefResult, markAsData, unfence } from "./prompt-data.ts";
export { TooMuchAtOnce } from "./reply.ts";
export { withRetries } from "./retries.ts";
export { ScanReader } from "./scan-reader.ts";
