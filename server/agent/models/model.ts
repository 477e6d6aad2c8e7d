import type { ModelChoice } from "../../../shared/app/model-choice.ts";
import type { Price } from "../../../shared/models/price.ts";
import type { Protocol } from "../../../shared/models/provider.ts";
import type { Adapter } from "./adapters/adapter.ts";
import { chatCompletions } from "./adapters/chat-completions.ts";
import { withPromptedTools } from "./adapters/prompted-tools.ts";
import { responses } from "./adapters/responses.ts";
import type { Endpoint, ModelClient } from "./client.ts";
import { argumentsOf, type Message, type ModelReply, type ModelRequest } from "./conversation.ts";
import { type FindingsRecord, ModelAbilities } from "./model-abilities.ts";
import { describeFault } from "./model-fault.ts";
import { portableSchema } from "./schemas.ts";

const ADAPTERS: Record<Protocol, Adapter> = { chat: chatCompletions, responses };

export interface Model {
  name: string;
  /** With its server and protocol, which tell two models of one name apart. */
  origin: string;
  price: Price | null;
  abilities: ModelAbilities;
  /** Makes one attempt. It fails with a `ModelFault`, or with the signal's reason. */
  reply(request: ModelRequest): Promise<ModelReply>;
}

export interface Models {
  /** Reads the settings afresh, so that a change reaches every process at once. What is left out is the default. */
  resolve(choice: ModelChoice, signal: AbortSignal): Promise<Model>;
}

/** Resolves on first use, and again only if that failed. */
export function lazyModel(models: Models, choice: ModelChoice, signal: AbortSignal): () => Promise<Model> {
  let resolved: Promise<Model> | undefined;
  return () =>
    (resolved ??= models.resolve(choice, signal).catch((error: unknown) => {
      resolved = undefined;
      throw error;
    }));
}

export function openModel(
  client: ModelClient,
  endpoint: Endpoint,
  name: string,
  price: Price | null,
  record: FindingsRecord,
): Model {
  const abilities = new ModelAbilities(client, endpoint, name, record);
  return { ...createModel(client, endpoint, name, price), abilities };
}

/** The part of a model that needs nothing stored. */
export function createModel(
  client: ModelClient,
  endpoint: Endpoint,
  name: string,
  price: Price | null,
): Omit<Model, "abilities"> {
  const native = ADAPTERS[endpoint.protocol];
  const origin = `${name} at ${new URL(endpoint.baseUrl).host} by ${endpoint.protocol}`;

  async function reply(asked: ModelRequest): Promise<ModelReply> {
    const { refused, toolsInPrompt, signal } = asked;
    const adapter = toolsInPrompt ? withPromptedTools(native) : native;
    const last = asked.messages.at(-1);
    const request = {
      ...asked,
      messages: asked.messages.map((message) => acceptable(message, origin)),
      tools: asked.tools.map((tool) => ({ ...tool, parameters: portableSchema(tool.parameters) })),
      replySchema: last?.role === "user" && last.replySchema ? portableSchema(last.replySchema) : undefined,
    };
    try {
      const { tokens, ending, ...written } = await adapter.stream(client, name, request);
      return { message: { role: "assistant", origin, ...written }, tokens, ending };
    } catch (error) {
      signal.throwIfAborted();
      const sendsTools = request.tools.length > 0 && !toolsInPrompt;
      const expendable = [...adapter.expendable(request), ...(sendsTools ? ["tools"] : [])];
      throw describeFault(error, {
        endpoint,
        model: name,
        expendable: expendable.filter((key) => !refused.includes(key)),
      });
    }
  }

  return { name, origin, price, reply };
}

/** Servers refuse a history that holds arguments which are not JSON, or another server's extras. */
function acceptable(message: Message, origin: string): Message {
  if (message.role !== "assistant") return message;
  const own = message.origin === origin;
  const calls = message.calls.map((call) => ({
    ...call,
    arguments: call.arguments.trim() && argumentsOf(call) ? call.arguments : "{}",
    extras: own ? call.extras : {},
  }));
  return { ...message, calls, extras: own ? message.extras : {} };
}
