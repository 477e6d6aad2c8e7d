import type { FastifyInstance, RouteOptions } from "fastify";
import { z } from "zod";
import type { ApiDocument, ApiOperation } from "../../../../shared/api-document.ts";
import { definitionSchema } from "../../../../shared/app/definition.ts";
import { definitionJsonSchema, SCHEMA_PATH } from "../../../../shared/app/definition-json-schema.ts";
import { type Feature, issueSchema } from "../../../platform/rpc/index.ts";
import { FEATURES } from "../features.ts";
import { describePlainRoute, describeProcedure } from "./describe-operation.ts";
import { Components, listOperations } from "./operations.ts";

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
