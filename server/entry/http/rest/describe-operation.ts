import type { RouteOptions } from "fastify";
import { z } from "zod";
import type { ApiOperation, ApiParameter, ApiResponse } from "../../../../shared/api-document.ts";
import { BODY_TYPES } from "../../../../shared/skills/body-format.ts";
import { FULL_TOKEN, type ProcedureMeta } from "../../../platform/rpc/index.ts";
import type { Components, JsonSchema, Operation } from "./operations.ts";

const JSON_TYPE = "application/json";
const FORM_TYPES = [BODY_TYPES.form, BODY_TYPES.multipart];
const REFUSED: ApiResponse = {
  description: "A refusal",
  content: { [JSON_TYPE]: { schema: { $ref: "#/components/schemas/Error" } } },
};
const LINK = { description: 'The next page, as rel="next"', schema: { type: "string" } } as const;

export function describeProcedure(operation: Operation, components: Components): ApiOperation {
  const { name, rest, meta, properties, required, isStrict, choices } = operation;
  const inPath = pathKeys(rest.path);
  const headers = Object.entries(rest.headers ?? {});
  const others = [...properties.keys()].filter(
    (key) => !inPath.includes(key) && key !== rest.body && !headers.some(([, filled]) => filled === key),
  );
  const takesBody = rest.method === "POST" || rest.method === "PUT";
  const inQuery = others.filter((key) => !takesBody || rest.body || key === "wait");
  const inBody = others.filter((key) => !inQuery.includes(key));
  const parameter = (where: ApiParameter["in"], label: string, key = label): ApiParameter => ({
    in: where,
    name: label,
    required: where === "path" || required.includes(key),
    schema: properties.get(key) ?? { type: "string" },
  });
  const keys: JsonSchema = {
    type: "object",
    properties: Object.fromEntries(inBody.map((key) => [key, properties.get(key) ?? {}])),
    required: inBody.filter((key) => required.includes(key)),
    ...(isStrict && { additionalProperties: false }),
  };
  const body = properties.get(rest.body ?? "") ?? (inBody.length > 0 ? keys : choices[0]);
  return {
    operationId: name,
    summary: rest.summary,
    ...describeAccess(meta),
    parameters: [
      ...inPath.map((key) => parameter("path", key)),
      ...inQuery.map((key) => parameter("query", key)),
      ...headers.map(([header, key]) => parameter("header", header, key)),
    ],
    requestBody: body && {
      required: body !== keys || keys.required?.length !== 0,
      content: Object.fromEntries(
        [JSON_TYPE, ...(rest.takesForms ? FORM_TYPES : [])].map((type) => [type, { schema: body }]),
      ),
    },
    responses: { [rest.status ?? 200]: describeResult(operation, components), default: REFUSED },
  };
}

function describeResult({ output, rest }: Operation, components: Components): ApiResponse {
  if (!output || output instanceof z.ZodVoid) {
    return { description: "An empty object", content: { [JSON_TYPE]: { schema: { type: "object" } } } };
  }
  const schema = components.convert(output, "output");
  const items = schema.properties?.items;
  if (!rest.paged || typeof items !== "object")
    return { description: "The result", content: { [JSON_TYPE]: { schema } } };
  return { description: "One page", headers: { Link: LINK }, content: { [JSON_TYPE]: { schema: items } } };
}

/** An upload, a download, a stream or a redirect. */
export function describePlainRoute({ url, config = {} }: RouteOptions, components: Components): ApiOperation {
  const { summary, upload, query, headers, body, reply = [] } = config;
  const parameters = (where: ApiParameter["in"], shape: z.ZodObject | undefined): ApiParameter[] =>
    Object.entries(shape?.shape ?? {}).map(([name, schema]) => ({
      in: where,
      name,
      required: !schema.safeParse(undefined).success,
      schema: components.convert(schema, "input"),
    }));
  const content = upload
    ? { "multipart/form-data": { schema: uploadSchema(upload) } }
    : body && { [JSON_TYPE]: { schema: components.convert(body, "input") } };
  const responses = reply.map(({ status, description, schema, type = schema && JSON_TYPE }): [number, ApiResponse] => [
    status,
    { description, content: type ? { [type]: { schema: schema && components.convert(schema, "output") } } : undefined },
  ]);
  return {
    summary,
    ...describeAccess(config),
    parameters: [
      ...pathKeys(url).map((name) => ({ in: "path", name, required: true, schema: { type: "string" } }) as const),
      ...parameters("query", query),
      ...parameters("header", headers),
    ],
    requestBody: content && { required: true, content },
    responses: { ...Object.fromEntries(responses), default: REFUSED },
  };
}

function describeAccess({
  token,
  public: isPublic,
}: Pick<ProcedureMeta, "token" | "public">): Pick<ApiOperation, "security" | "x-one-app"> {
  const [scope, subject] = token ?? FULL_TOKEN;
  return isPublic ? { security: [] } : { security: [{ token: [scope] }], "x-one-app": subject !== undefined };
}

function uploadSchema(field: string): JsonSchema {
  return { type: "object", required: [field], properties: { [field]: { type: "string", format: "binary" } } };
}

function pathKeys(path: string): string[] {
  return (path.match(/:\w+/g) ?? []).map((parameter) => parameter.slice(1));
}
