import type { IncomingHttpHeaders, IncomingMessage } from "node:http";
import { setImmediate } from "node:timers/promises";
import type { FastifyInstance, FastifyRequest } from "fastify";
import { bodyFormatOf } from "../../../../shared/skills/body-format.ts";
import { UnreadBody } from "../../../platform/rpc/index.ts";
import { limitedChunks, readJsonText } from "../read-body.ts";

const SLICE = 64 * 1024;

declare module "fastify" {
  interface FastifyContextConfig {
    takesForms?: boolean;
  }
}

export function leaveBodiesUnread(scope: FastifyInstance): FastifyInstance {
  scope.removeAllContentTypeParsers();
  scope.addContentTypeParser(
    "*",
    async (request: FastifyRequest, payload: IncomingMessage) => new Payload(request, payload),
  );
  return scope;
}

/** A form may stand on any site's page. Its route goes by a secret in its address, and never by a cookie. */
export function headersToCheck({ headers, routeOptions }: FastifyRequest): IncomingHttpHeaders {
  const isForm =
    routeOptions.config.takesForms && ["form", "multipart"].includes(bodyFormatOf(headers["content-type"]));
  return isForm ? { ...headers, origin: undefined } : headers;
}

class Payload extends UnreadBody {
  readonly type: string;
  readonly chunks: UnreadBody["chunks"];

  constructor(request: FastifyRequest, payload: IncomingMessage) {
    super();
    this.type = request.headers["content-type"] ?? "";
    this.chunks = (limit) => limitedChunks(request, payload, limit);
  }

  async parseJson(text: string): Promise<unknown> {
    return (await readJsonText(inSlices(text))) ?? {};
  }
}

async function* inSlices(text: string): AsyncGenerator<string> {
  for (let at = 0; at < text.length; at += SLICE) yield await setImmediate(text.slice(at, at + SLICE));
}
