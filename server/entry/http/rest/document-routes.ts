import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { definitionJsonSchema, SCHEMA_PATH } from "../../../../shared/app/definition-json-schema.ts";
import { openApiDocument, type PlainRoute } from "./openapi.ts";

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
