import multipart, { type MultipartFile } from "@fastify/multipart";
import type { FastifyContextConfig, FastifyInstance, FastifyRequest } from "fastify";
import { FILE_TOO_LARGE, LIMITS } from "../../../shared/limits.ts";
import { languagesIn } from "../../platform/content/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { Refusal, requestActor, type Services, type TokenRule } from "../../platform/rpc/index.ts";
import { createUpload, uploadSchema } from "./uploads.ts";

export const UPLOAD_RULE: TokenRule = ["run", "any"];

/** Room for the boundaries and headers around a file of the greatest size. */
const ENVELOPE_BYTES = 64 * 1024;

const UPLOADED = [{ status: 201, description: "The upload. A file field takes its `id`", schema: uploadSchema }];

function malformed(): Refusal {
  return new Refusal("bad_request", "Send the file as multipart/form-data, in a field named “file”.");
}

async function filePart(request: FastifyRequest): Promise<MultipartFile> {
  const part = await request.file().catch(() => undefined);
  if (part?.fieldname !== "file") throw malformed();
  return part;
}

/** Stops at the first byte past the limit, for a sender that gave no length. */
async function* withinLimit(part: MultipartFile): AsyncGenerator<Uint8Array> {
  let size = 0;
  try {
    for await (const chunk of part.file) {
      size += chunk.length;
      if (size > LIMITS.fileBytes) break;
      yield chunk;
    }
  } catch {
    throw new Refusal("bad_request", "The upload broke off before the end of the file. Send it again.");
  }
  if (size > LIMITS.fileBytes) throw new Refusal("too_large", FILE_TOO_LARGE);
}

interface UploadRoute {
  path: string;
  config: FastifyContextConfig;
  /** Says whose upload it will be, or refuses it, before the body is read. */
  admit(request: FastifyRequest): Promise<{ ownerId: string; linkToken?: string }>;
}

export function registerUploadRoute(fastify: FastifyInstance, db: Db, { path, config, admit }: UploadRoute): void {
  fastify.register(async (scope) => {
    await scope.register(multipart, { limits: { fileSize: LIMITS.fileBytes + 1, files: 1 } });
    scope.post(path, { config: { ...config, upload: "file", reply: UPLOADED } }, async (request, reply) => {
      if (Number(request.headers["content-length"]) > LIMITS.fileBytes + ENVELOPE_BYTES) {
        throw new Refusal("too_large", FILE_TOO_LARGE);
      }
      const { ownerId, linkToken } = await admit(request);
      const part = await filePart(request);
      const languages = languagesIn(request.headers["accept-language"]);
      const file = { name: part.filename, mime: part.mimetype, bytes: withinLimit(part), linkToken, languages };
      const { id, name, size } = await createUpload(db, ownerId, file);
      return reply.code(201).send({ id, name, size });
    });
  });
}

export function registerFileRoutes(fastify: FastifyInstance, { db }: Services): void {
  registerUploadRoute(fastify, db, {
    path: "/api/files",
    config: { token: UPLOAD_RULE, summary: "Upload a file, in the multipart field “file”" },
    admit: async (request) => ({ ownerId: requestActor(request).id }),
  });
}
