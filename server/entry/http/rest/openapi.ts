import type { FastifyInstance, RouteOptions } from "fastify";
import { z } from "zod";
import type { ApiDocument, ApiOperation, ApiParameter, ApiResponse } from "../../../../shared/api-document.ts";
import { definitionSchema } from "../../../../shared/app/definition.ts";
import { definitionJsonSchema, SCHEMA_PATH } from "../../../../shared/app/definition-json-schema.ts";
import { BODY_TYPES } from "../../../../shared/skills/body-format.ts";
import { type Feature, FULL_TOKEN, issueSchema, type ProcedureMeta } from "../../../platform/rpc/index.ts";
import { FEATURES } from "../features.ts";
import { Components, type JsonSchema, listOperations, type Operation } from "./operations.ts";

/** `plainRoutes` may still grow: the document is written when it is first asked for. */
export function registerDocumentRoutes(scope: FastifyInstance, plainRoutes: PlainRoute[]): void {
  function serve(path: string, summary: string, write: () => object): void {
    const reply = [{ status: 200, description: "The document", schema: z.looseObject({}) }];
    let text: string | undefined;
    scope.get(path, { config: { public: true, summary, reply } }, (_request, answer) => {
      text ??= JSON.stringify(write());
      return answer.type("application/json").send(text);
    });
  }
  serve("/api/openapi.json", "Read this reference, as OpenAPI 3.1", () => openApiDocument(plainRoutes));
  serve(SCHEMA_PATH, "Read the JSON Schema of a definition, for editors", definitionJsonSchema);
}

const errorSchema = z.object({
  code: z.string().describe("Like `not_found` or `invalid`"),
  message: z.string(),
  issues: z.array(issueSchema),
});

const DESCRIPTION =
  "Send a token as `Authorization: Bearer TOKEN`. Bodies and answers are JSON. A paged list is an array, with the next page's address in its `Link` header. A refusal is `{ code, message, issues }`, and a 429 has `Retry-After`.";

const OTHER_TOPIC = "Workspace";

/** An upload, a download, a stream or a redirect. */
export interface PlainRoute {
  route: RouteOptions;
  feature: Feature;
}

function openApiDocument(routes: PlainRoute[]): ApiDocument {
  const components = new Components();
  const paths: ApiDocument["paths"] = {};
  const topics = new Set<string>();

  function add(feature: Feature, method: string, path: string, operation: ApiOperation): void {
    const { topic: usual = OTHER_TOPIC, otherTopics = {} } = feature;
    const topic = Object.entries(otherTopics).find(([, pattern]) => pattern.test(path))?.[0] ?? usual;
    const template = path.replace(/:(\w+)/g, "{$1}");
    topics.add(topic);
    paths[template] = { ...paths[template], [method.toLowerCase()]: { tags: [topic], ...operation } };
  }

  for (const operation of listOperations(components)) {
    const feature = FEATURES.find(({ routers = {} }: Feature) =>
      Object.hasOwn(routers, operation.name.split(".")[0] ?? ""),
    );
    add(feature ?? {}, operation.rest.method, operation.rest.path, describeProcedure(operation, components));
  }
  for (const { route, feature } of routes)
    add(feature, String(route.method), route.url, describePlainRoute(route, components));
  const named = {
    Error: components.convert(errorSchema, "output"),
    Definition: components.convert(definitionSchema, "output"),
    WrittenDefinition: components.adopt(definitionJsonSchema("draft-2020-12")),
  };
  // A save also takes these, beside the definition.
  Object.assign(named.WrittenDefinition.properties ?? {}, {
    version: { type: "integer", description: "When saving: the version that the edit is based on" },
    summary: { type: "string", description: "When saving: what changed" },
    resolutions: {
      type: "object",
      description: 'When saving: "mine", "theirs" or { value } by the path of each clash',
    },
  });
  return {
    openapi: "3.1.0",
    info: { title: "Stagecraft", version: "1", description: DESCRIPTION },
    servers: [{ url: "/" }],
    tags: [...topics].sort((a, b) => Number(a === OTHER_TOPIC) - Number(b === OTHER_TOPIC)).map((name) => ({ name })),
    paths,
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      schemas: { ...named, ...components.schemas },
    },
  };
}

const JSON_TYPE = "application/json";
const FORM_TYPES = [BODY_TYPES.form, BODY_TYPES.multipart];
const REFUSED: ApiResponse = {
  description: "A refusal",
  content: { [JSON_TYPE]: { schema: { $ref: "#/components/schemas/Error" } } },
};
const LINK = { description: 'The next page, as rel="next"', schema: { type: "string" } } as const;

function describeProcedure(operation: Operation, components: Components): ApiOperation {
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
      content: { [JSON_TYPE]: { schema: body } },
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
function describePlainRoute({ url, config = {} }: RouteOptions, components: Components): ApiOperation {
  const { summary, upload, query, headers, body, takesForms, reply = [] } = config;
  const types = [JSON_TYPE, ...(takesForms ? FORM_TYPES : [])];
  const parameters = (where: ApiParameter["in"], shape: z.ZodObject | undefined): ApiParameter[] =>
    Object.entries(shape?.shape ?? {}).map(([name, schema]) => ({
      in: where,
      name,
      required: !schema.safeParse(undefined).success,
      schema: components.convert(schema, "input"),
    }));
  const content = upload
    ? { "multipart/form-data": { schema: uploadSchema(upload) } }
    : body && Object.fromEntries(types.map((type) => [type, { schema: components.convert(body, "input") }]));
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
