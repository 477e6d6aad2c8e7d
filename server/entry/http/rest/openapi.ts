import type { RouteOptions } from "fastify";
import { z } from "zod";
import type { ApiDocument, ApiOperation } from "../../../../shared/api-document.ts";
import { definitionSchema } from "../../../../shared/app/definition.ts";
import { definitionJsonSchema } from "../../../../shared/app/definition-json-schema.ts";
import { issueSchema } from "../../../platform/rpc/index.ts";
import { Components } from "./components.ts";
import { describePlainRoute, describeProcedure } from "./describe-operation.ts";
import { listOperations } from "./operations.ts";
import { TOPICS, topicOf } from "./topics.ts";

const errorSchema = z.object({
  code: z.string().describe("Like `not_found` or `invalid`"),
  message: z.string(),
  issues: z.array(issueSchema),
});

const DESCRIPTION =
  "Send a token as `Authorization: Bearer TOKEN`. Bodies and answers are JSON. A paged list is an array, with the next page's address in its `Link` header. A refusal is `{ code, message, issues }`, and a 429 has `Retry-After`.";

/** `routes` are the plain ones: uploads, downloads and streams. */
export function openApiDocument(routes: RouteOptions[]): ApiDocument {
  const components = new Components();
  const paths: ApiDocument["paths"] = {};
  const topics = new Set<string>();

  function add(method: string, path: string, operation: ApiOperation): void {
    const template = path.replace(/:(\w+)/g, "{$1}");
    topics.add(topicOf(path));
    paths[template] = { ...paths[template], [method.toLowerCase()]: { tags: [topicOf(path)], ...operation } };
  }

  for (const operation of listOperations(components))
    add(operation.rest.method, operation.rest.path, describeProcedure(operation, components));
  for (const route of routes) add(String(route.method), route.url, describePlainRoute(route, components));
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
    tags: TOPICS.filter((name) => topics.has(name)).map((name) => ({ name })),
    paths,
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      schemas: { ...named, ...components.schemas },
    },
  };
}
