import type { FastifyRequest } from "fastify";
import { isRecord } from "../../../../shared/json.ts";
import { Refusal } from "../../../platform/rpc/index.ts";
import type { JsonSchema } from "./components.ts";
import type { Operation } from "./operations.ts";

/** A procedure's input, from all the parts of a request. The path has the last word, so a body cannot redirect a call. */
export function gatherInput(operation: Operation, request: FastifyRequest): Record<string, unknown> {
  const headers = Object.entries(operation.rest.headers ?? {}).flatMap(([header, key]) => {
    const value = request.headers[header.toLowerCase()];
    return value ? [[key, value]] : [];
  });
  return {
    ...fromText(operation, request.query),
    ...fromBody(operation, request.body),
    ...fromText(operation, Object.fromEntries(headers)),
    ...fromText(operation, request.params),
  };
}

function fromBody({ rest }: Operation, body: unknown = {}): Record<string, unknown> {
  if (rest.body) return { [rest.body]: body };
  if (!isRecord(body)) throw new Refusal("bad_request", "The request's body must be a JSON object.");
  return body;
}

function fromText({ properties }: Operation, values: unknown): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(values ?? {}).flatMap(([key, value]) => {
      const schema = properties.get(key);
      return schema && value !== "" ? [[key, coerce(value, schema)]] : [];
    }),
  );
}

/** Text that does not read as the schema's type stays text, so that the schema's own message names it. */
function coerce(value: unknown, schema: JsonSchema): unknown {
  const choices = schema.anyOf ?? [schema];
  const types = choices.flatMap((choice) => choice.type ?? []);
  const items = choices.find((choice) => choice.type === "array")?.items;
  if (isRecord(items))
    return [value]
      .flat()
      .flatMap((text) => String(text).split(","))
      .map((item) => coerce(item, items));
  if (typeof value !== "string") return value;
  if ((types.includes("number") || types.includes("integer")) && /^-?\d+(\.\d+)?$/.test(value)) return Number(value);
  if (types.includes("boolean") && /^(true|false|1|0)$/.test(value)) return value === "true" || value === "1";
  return value;
}
