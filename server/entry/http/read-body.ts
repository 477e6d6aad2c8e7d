import type { IncomingHttpHeaders, IncomingMessage } from "node:http";
import type { FastifyInstance, FastifyRequest } from "fastify";
import { LIMITS } from "../../../shared/limits.ts";
import { bodyFormatOf } from "../../../shared/skills/body-format.ts";
import { BODY_BYTES, readJsonBody } from "../../platform/rpc/index.ts";

/** Gives the routes of `scope` their body as JSON, whatever its content type. A blank one is undefined. */
export function readBodiesAsJson(scope: FastifyInstance, mayBeLarge: (request: FastifyRequest) => boolean): void {
  scope.removeAllContentTypeParsers();
  scope.addContentTypeParser("*", (request: FastifyRequest, payload: IncomingMessage) =>
    readJsonBody(request, payload, request.actor && mayBeLarge(request) ? LIMITS.fileBytes : BODY_BYTES),
  );
}

/** For the routes of `scope` that take several content types, and set their own `bodyLimit`. */
export function readJsonBodies(scope: FastifyInstance): void {
  scope.removeContentTypeParser("application/json");
  scope.addContentTypeParser("application/json", (request: FastifyRequest, payload: IncomingMessage) =>
    readJsonBody(request, payload, request.routeOptions.bodyLimit),
  );
}

/** A form may stand on any site's page. Its route goes by a secret in its address, and never by a cookie. */
export function headersToCheck({ headers, routeOptions }: FastifyRequest): IncomingHttpHeaders {
  const isForm =
    routeOptions.config.takesForms && ["form", "multipart"].includes(bodyFormatOf(headers["content-type"]));
  return isForm ? { ...headers, origin: undefined } : headers;
}
